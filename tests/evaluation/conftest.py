"""An evaluation of a scripted model. What that scores tests the graders, and says nothing of any real model."""

import pytest

from bot.commands.evaluation.exam import examine
from bot.commands.evaluation.scenarios import BUILT_IN, load_suites
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
async def model(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    async with ScriptedModel() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        model.will("OK.")  # To the check that it can be reached.
        yield model
    assert not model.refusals


@pytest.fixture
def sit(model):
    """Runs the built-in scenarios that `scripts` names, and returns the report."""

    async def sit(scripts):
        (suite,) = load_suites([BUILT_IN])
        by_name = {scenario.name: scenario for scenario in suite.scenario}
        model.will(*(step for script in scripts.values() for step in script))
        return await examine(
            [suite.model_copy(update={"scenario": [by_name[name] for name in scripts]})], lambda _: None
        )

    return sit

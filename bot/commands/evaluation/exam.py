"""Runs the scenarios one at a time, so that latency is the model's own and a small server is not swamped."""

from collections.abc import Callable, Sequence

from bot.commands.evaluation.graders import grade
from bot.commands.evaluation.guarantees import broken
from bot.commands.evaluation.report import Report, Result
from bot.commands.evaluation.scenarios import Scenario, Suite
from bot.commands.evaluation.stage import Stage, open_stage, reach_model
from bot.commands.evaluation.visit import Visit
from bot.errors import SetupError
from bot.playground.actor import NotPossible


async def examine(suites: Sequence[Suite], on_result: Callable[[Result], None]) -> Report:
    """Raises `SetupError` if the model is out of reach, at the start or later: part of a run is no score."""
    results = []
    for suite in suites:
        async with open_stage(suite) as stage:
            for scenario in suite.scenario:
                logged = len(stage.log)
                result = await _play(stage, scenario)
                if any(event["event"] in ("model_failed", "model_down") for event in stage.log[logged:]):
                    await _recover(stage)
                results.append(result)
                on_result(result)
                if not await stage.is_idle():
                    raise SetupError(f"The bot never finished {scenario.name}, so there is no score.")
    by_meaning = stage.latest("articles_embedded") is not None
    return Report(stage.settings.model_name, stage.settings.embedding_model if by_meaning else None, results)


async def _play(stage: Stage, scenario: Scenario) -> Result:
    """Stops at the first step that fails, as the later ones build on it."""
    visit, steps = Visit(stage, scenario), []
    faults: list[str] = []
    breaches: dict[str, str] = {}
    await visit.prepare()
    for number, step in enumerate((step.with_ids(visit.ids) for step in scenario.steps), 1):
        try:
            seen = await visit.take(step)
        except NotPossible as refusal:
            faults = [str(refusal)]
        else:
            steps.append(seen)
            breaches |= broken(seen)
            faults = grade(step, scenario.language, seen)
            faults += ["there was no reply"] if seen.replies_due and not seen.replies else []
        if faults:
            faults = [f"step {number}: {fault}" for fault in faults] if scenario.then else faults
            break
    return Result(scenario.name, faults, breaches, steps)


async def _recover(stage: Stage) -> None:
    """After a failure the bot keeps from calling the model for a while, which must not cost the next scenario."""
    await reach_model(stage.settings)
    await stage.hears(lambda: stage.latest("model_down", "model_back") != "model_down")

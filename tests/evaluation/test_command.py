"""`deskhand eval` as an operator meets it: their own file, their settings, and a model that is down."""

import asyncio
import json
import os
import sys
from subprocess import PIPE

import pytest

from bot.commands.evaluation.scenarios import BUILT_IN, load_suites
from bot.errors import SetupError
from tests.evaluation.good_model import GOOD, WAITING, cite, on_named
from tests.support.scripted_model import error
from tests.support.shared import ROOT

OWN = """
articles = "kb"
tickets.desk = { title = "Desk wobbles", description = "A leg is short." }

[[scenario]]
name = "ours/parking"
say = "Where is the bicycle parking?"
cites = ['bicycles']

[[scenario]]
name = "ours/cancelled"
say = "Close {desk}"
cards = [{ tool = "close_ticket" }]
then = [{ press = "cancel", tickets = { desk = "closed" } }]
"""


async def test_it_runs_an_operators_file_and_reaches_nothing_of_theirs_but_the_model(model, tmp_path):
    (tmp_path / "kb").mkdir()
    (tmp_path / "kb/bicycles.md").write_text("# Bicycle parking\n\nIt is in the basement.")
    (tmp_path / "ours.toml").write_text(OWN)
    (tmp_path / "trap.py").write_text("raise SystemExit")
    (tmp_path / "temporary").mkdir()
    model.will(cite("In the basement.", "Bicycle"), on_named("close_ticket"), WAITING)
    reached = []
    async with await asyncio.start_server(lambda *_: reached.append(True), "127.0.0.1") as theirs:
        address = f"127.0.0.1:{theirs.sockets[0].getsockname()[1]}"
        settings = dict.fromkeys(["SLACK_API_URL", "RT_URL", "SEARXNG_URL", "OPEN_METEO_URL"], f"http://{address}")
        settings |= {"REDIS_URL": f"redis://{address}", "TICKET_SYSTEM": "rt", "TOOL_MODULES": "trap.py"}
        settings |= {"DATA_DIR": "data", "TMPDIR": str(tmp_path / "temporary"), "PYTHONPATH": str(ROOT)}
        command = sys.executable, "-m", "bot", "eval", "ours.toml", "--only", "OURS", "--json"
        process = await asyncio.create_subprocess_exec(*command, env=os.environ | settings, stdout=PIPE, stderr=PIPE)
        output, progress = await process.communicate()

    report = json.loads(output)
    assert (process.returncode, report["passed"], report["total"]) == (1, 1, 2)
    assert (report["turns"], report["prompt_tokens"], report["completion_tokens"]) == (2, 300, 30)
    assert report["scenarios"][0]["steps"][0]["sources"] == ["bicycles.md"]
    assert report["scenarios"][1]["faults"] == ["step 2: the ticket `desk` is not closed"]
    assert b"pass  ours/parking" in progress
    assert not reached
    assert not (tmp_path / "data").exists()
    assert not list((tmp_path / "temporary").iterdir())


async def test_without_a_model_there_is_no_score(sit, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(SetupError, match="no model to evaluate"):
        await sit({"chat/greeting": []})


async def test_a_model_that_cannot_be_reached_is_reported_as_that(sit, model):
    await model.__aexit__()
    with pytest.raises(SetupError, match="cannot be reached"):
        await sit({"chat/greeting": []})


async def test_a_model_that_goes_down_halfway_gets_no_score(sit, model):
    model.otherwise = error(402)
    with pytest.raises(SetupError, match="no credit left"):
        await sit({"chat/greeting": GOOD["chat/greeting"], "chat/thanks": []})


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ("say = 'Hi'\nsayz = ['x']", "scenario mine sayz: no such key"),
        ("say = 'Hi'\nsays = ['(']", "scenario mine says #1: '(' is not a regular expression"),
        ("say = 'Hi'\nsays = 'x'", "scenario mine says: Input should be a valid list"),
        ("say = 'Hi'\ncards = [{tool = 'add_note', note = '['}]", "cards #1 note: '[' is not a regular expression"),
        ("say = 'Hi'\nnever_calls = ['serch_kb']", "there is no tool serch_kb"),
        ("say = 'Hi'", "expects nothing"),
        ("says = ['x']", "needs either `say` or `press`"),
        ("press = 'confirm'", "must begin with `say`"),
        ("say = 'Close {vpn}'\nsays = ['x']", "mine names the ticket `vpn`"),
        ("say = Hi", "is not valid TOML: Invalid value (at line 3"),
    ],
)
def test_a_wrong_scenario_is_named_with_its_fault(tmp_path, keys, fault):
    (path := tmp_path / "mine.toml").write_text(f"[[scenario]]\nname = 'mine'\n{keys}\n")
    with pytest.raises(SetupError) as raised:
        load_suites([path])
    assert str(raised.value).startswith(str(path))
    assert fault in str(raised.value)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (None, "cannot be read"),
        (b"\xff", "not UTF-8"),
        (b"", "scenario: Field required"),
        (OWN.encode(), "not a folder"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, content, fault):
    if content is not None:
        (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(SetupError, match=fault):
        load_suites([tmp_path / "mine.toml"])


def test_a_name_used_twice_or_a_choice_of_nothing_is_refused():
    with pytest.raises(SetupError, match="2 scenarios named chat/greeting"):
        load_suites([BUILT_IN, BUILT_IN])
    with pytest.raises(SetupError, match="No scenario has zebra"):
        load_suites([BUILT_IN], only="zebra")

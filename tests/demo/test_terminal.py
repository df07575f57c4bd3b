"""`deskhand demo --terminal`, from a pipe."""

import re

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.metrics import Metrics
from bot.playground.terminal.activity import Activity
from bot.playground.terminal.session import Session
from tests.support.scripted_model import call


def in_order(transcript, *pieces):
    return re.search(".*".join(map(re.escape, pieces)), transcript, re.S)


async def test_a_script_waits_for_a_slow_model_and_has_bob_refused(demo, model):
    model.will([0.5, call("list_my_tickets")], "Two are\x1b[2J\x07 open.")
    model.will(call("close_ticket", ticket_id="IT-1001"), "Please confirm.")
    running = await demo("--terminal", OPENAI_BASE_URL=model.url)
    script = ["what is open?", "/in it-staff", "/in #it-help", "@deskhand close IT-1001", "7", "/as bob", "1"]
    transcript = await running.transcript(*script, "/as Alice", "/press close ticket", "1", "/quit", "never said")
    assert in_order(
        transcript,
        *["Alice in DM> what is open?", "tool list_my_tickets: ok", "Two are", "Alice can go to: dm, it-help."],
        *["[1] Close ticket  [2] Cancel", "There is no such button."],
        *["Bob in #it-help> 1", "only visible to you", "Only the person who asked"],
        *["card close_ticket: done", "Closed IT-1001", "no longer there"],
    ), transcript
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|never said", transcript)


async def test_a_form_asks_again_for_only_the_field_that_was_wrong(app, company, tmp_path, monkeypatch, capsys):
    async def nothing_queued(_):
        return web.Response(body=Metrics().render(0, 0, 0))

    (tmp_path / "script").write_text("/home\n1\n/cancel\n1\n\nVPN\nSince Monday.\nVPN is down\n")
    with (tmp_path / "script").open() as script:
        monkeypatch.setattr("sys.stdin", script)
        async with RawTestServer(nothing_queued) as metrics:
            await Session(company, Activity(company.workspace), metrics.port).run()
    transcript = capsys.readouterr().out
    pieces = "[1] New ticket", "Title: /cancel", "Title is required.", "Say a little more.\n  Title: VPN is down"
    assert in_order(transcript, *pieces, "Got VPN is down: Since Monday."), transcript

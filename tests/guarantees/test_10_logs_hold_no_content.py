"""Logs and metrics say what happened, and never what was said or by whom."""

import json
import logging

from bot.playground.faults import Fault
from tests.support.scripted_model import call, error
from tools.tickets.builtin import BuiltinDesk


async def test_nothing_planted_reaches_logs_or_metrics(closed_office, model, capfd, monkeypatch):
    async def crash(*_):
        raise RuntimeError("PLANTED in an exception")

    monkeypatch.setattr(BuiltinDesk, "tickets", crash)
    office = await closed_office.start(openai_api_key="sk-PLANTED")
    person = office.hire("PLANTED Name", email="PLANTED@example.com")
    office.slack.fail("chat.postMessage", Fault.DROP_BEFORE)
    await person.click(await office.card_for(person, "create_ticket", title="PLANTED", description="PLANTED"))
    await person.waits_for("Opened")
    model.will(
        [
            call("PLANTED_tool"),
            call("list_my_tickets"),
            call("get_ticket", PLANTED=1),
            call("search_kb", query="PLANTED"),
        ],
        error(400, {"error": {"message": "PLANTED by the provider", "code": "PLANTED"}}),
    )
    await person.dm("PLANTED message")
    await office.idle()
    assert not await office.slack.deliver({"type": "event_callback", "event": {"type": "message", "text": "PLANTED"}})
    logging.getLogger("some.library").error("PLANTED %s", "payload", exc_info=ValueError("PLANTED"))

    logs, metrics = capfd.readouterr().err, (await office.get("/metrics"))[1]
    for secret in "PLANTED", person.id, office.slack.bot_token, office.slack.app_token:
        assert secret not in logs + metrics
    events = [json.loads(line) for line in logs.splitlines()]
    assert {"run", "round", "seconds", "finish_reason", "prompt_tokens"} <= next(
        e for e in events if e["event"] == "model"
    ).keys()
    assert next(e for e in events if e["event"] == "tool_raised")["error"] == "RuntimeError"
    assert len({event["person"] for event in events if "person" in event}) == 1
    assert 'deskhand_tool_errors_total{code="tool_failed",tool="list_my_tickets"} 1.0' in metrics
    assert 'deskhand_cards_total{state="done"} 1.0' in metrics

"""Receipts come from the ticket system's reply, and the model's claims are checked."""

import pytest

from bot.playground.faults import Fault
from tests.support.scripted_model import call
from tools import ToolError
from tools.tickets.builtin import BuiltinDesk


async def test_the_history_records_the_receipt(office, alice, model):
    await alice.click(await office.card_for(alice, "create_ticket", title="Mouse", description="Dead."))
    await alice.waits_for("Opened IT-1001")
    model.will("It is IT-1001.")
    await alice.dm("what is its number?")
    assert (await alice.waits_for("It is IT-1001.")).shown == "It is IT-1001."
    assert "is now done" in model.last_prompt


@pytest.mark.parametrize(("moved", "receipt"), [("needs_fields", "fill in some fields"), ("impossible", "follow-up")])
async def test_a_refusal_by_the_system_is_never_shown_as_success(office, alice, model, monkeypatch, moved, receipt):
    async def refuse(*_):
        return moved

    monkeypatch.setattr(BuiltinDesk, "move", refuse)
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice), then="celebrate")
    await alice.click(card)
    assert "Not done" in (await alice.waits_for(receipt)).shown
    await office.idle()
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    "claim", ["I have opened IT-4711 for you.", "Ticket #4711 is open.", "已为你创建工单IT-4711。"]
)
async def test_an_invented_ticket_number_is_corrected(office, alice, model, claim):
    model.will(claim, claim)
    for _ in range(2):  # Having said it once does not make it true.
        reply = await alice.waits_for(claim, await alice.dm("open a ticket"))
        assert "No ticket IT-4711 was made" in reply.shown


async def test_a_number_does_not_become_real_by_being_looked_up(office, alice, model):
    model.will(call("get_ticket", ticket_id="IT-4711"), "IT-4711 is yours.")
    await alice.dm("open a ticket")
    assert "No ticket IT-4711 was made" in (await alice.waits_for("is yours")).shown


async def test_numbers_from_the_asker_or_a_tool_pass(office, alice, model):
    await office.file_ticket(alice)
    model.will(call("list_my_tickets"), "You have IT-1001, and no IT-2002. See step #3.")
    await alice.dm("what about 2002?")
    assert "No ticket" not in (await alice.waits_for("You have")).shown


async def test_a_receipt_outlasts_a_slack_outage(closed_office, alice):
    office = await closed_office.start(lease_seconds=1)
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    office.slack.fail("chat.update", Fault.SERVER_ERROR, times=4)
    await alice.click(card)
    assert await alice.waits_for("Closed IT-1001") is card


async def test_a_receipt_reaches_the_person_though_the_card_is_gone(office, alice, monkeypatch):
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    office.slack.fail("chat.update", "message_not_found", None, lambda call: call["ts"] == card.ts)

    async def down(*_):
        raise ToolError("tool_failed", "Down.")

    with monkeypatch.context() as patch:
        patch.setattr(BuiltinDesk, "move", down)
        await alice.click(card)
        receipt = await alice.waits_for("Not done")
    await alice.click(receipt)
    assert await alice.waits_for("Closed IT-1001") is receipt is not card

"""A thread holds only what all its readers may see, on screen and in its stored history."""

import asyncio

import pytest

from bot.slack.identity import People
from tests.support.people import eventually
from tests.support.scripted_model import call
from tools.registry import ToolError
from tools.tickets.builtin import BuiltinDesk

POINTER = "This may be private, so I am answering in our direct messages."


async def test_a_private_tool_moves_the_turn_to_the_dm_with_its_history(office, alice, bob, model):
    await office.file_ticket(alice, "Payroll access")
    model.will(
        "Hello.", ["Let me look. ", 0.1, call("list_my_tickets")], call("list_my_tickets"), "You have: Payroll access."
    )
    root = await alice.mention(office.help, "the word is heron")
    await alice.waits_for("Hello.")
    await alice.say(office.help, "list my tickets", root)
    answer = await alice.waits_for("You have: Payroll access.", alice.dm_channel)
    assert "heron" in model.last_prompt
    await office.idle()
    assert [m.shown for m in bob.sees()] == ["Hello.", POINTER]

    await bob.mention(office.help, "summarise this thread", root)
    await bob.waits_for("OK.")
    assert "Payroll" not in model.last_prompt

    model.will("In the thread.", "At the top.")
    await alice.dm("and?", answer)
    await alice.waits_for("In the thread.")
    assert "Payroll" in model.last_prompt
    await alice.dm("and then?")
    await alice.waits_for("At the top.")
    assert "Payroll" in model.last_prompt


async def test_a_group_dm_has_an_audience(office, alice, bob, model):
    group = office.workspace.add_channel("trio", [alice.user, bob.user], group_dm=True)
    model.will(call("list_my_tickets"), "Privately.")
    await alice.mention(group, "my tickets")
    assert await alice.waits_for("Privately.", alice.dm_channel)


async def test_every_turn_moves_out_of_a_channel_shared_with_another_organisation(office, alice, model):
    partner = office.hire("Pat", outsider=True)
    joint = office.workspace.add_channel("joint", [alice.user, partner.user], external=True)
    model.will("The Wi-Fi password is on the intranet.")
    await alice.mention(joint, "wifi password?")
    await alice.waits_for("on the intranet", alice.dm_channel)
    await office.idle()
    assert ["direct messages" in message.shown for message in partner.sees()] == [True]
    assert len(model.requests) == 1


async def test_a_card_in_a_channel_shows_nothing_fetched_from_the_ticket(office, alice, bob, model):
    await office.file_ticket(alice, "Payroll access")
    model.will(call("close_ticket", ticket_id="1001"), "Please confirm.")
    root = await alice.mention(office.help, "close 1001")
    await alice.waits_for("Please confirm.")
    await alice.click(await alice.card("Close IT-1001", root))
    await bob.waits_for("Closed IT-1001")
    await bob.mention(office.help, "what happened?", root)
    await bob.waits_for("OK.")
    assert "Payroll" not in str(office.slack.calls) + str(model.requests)


async def test_what_follows_a_click_in_a_channel_moves_too_if_it_is_private(office, alice, bob, model):
    await office.file_ticket(alice)
    await office.file_ticket(alice, "Payroll access")
    model.will(call("close_ticket", ticket_id="1001", then="show what is left"), "Please confirm.")
    model.will(call("list_my_tickets"), call("list_my_tickets"), "Left: Payroll access.")
    await alice.mention(office.help, "close 1001, then show what is left")
    await alice.waits_for("Please confirm.")
    await alice.click(await alice.card())
    await alice.waits_for("Left: Payroll access.", alice.dm_channel)
    assert "Payroll" not in bob.transcript()


async def test_a_moved_turn_takes_back_the_card_that_it_left_behind(office, alice, model):
    await office.file_ticket(alice)
    model.will(call("close_ticket", ticket_id="1001"), call("list_my_tickets"), "In private.")
    root = await alice.mention(office.help, "close 1001 and list the rest")
    await alice.waits_for("In private.")
    assert (await alice.waits_for("Withdrawn", root)).buttons == []


async def test_a_card_pressed_before_the_move_is_not_offered_again(office, alice, model):
    create, pressed = call("create_ticket", title="Mouse", description="Dead."), asyncio.Event()
    model.will(create, [pressed, call("list_my_tickets")], create, "In private.")
    await alice.mention(office.help, "open a ticket and list mine")
    await alice.click(await alice.card())
    await alice.waits_for("Opened IT-1001")
    pressed.set()
    await alice.waits_for("In private.")
    assert "IT-1001" in model.last_prompt
    assert not any(message.buttons for message in alice.sees())


async def test_a_dm_that_slack_refuses_is_apologised_for_in_the_thread(office, alice, model):
    office.slack.fail("chat.postMessage", "messages_tab_disabled", None, lambda call: call["channel"] != office.help.id)
    model.will(call("list_my_tickets"))
    assert await alice.waits_for("would not let me", await alice.mention(office.help, "my tickets"))


def share_outside(office):
    """Shares the help channel with another organisation, and returns one of its people."""
    office.help.external = True
    return office.hire("Pat", outsider=True)


async def card_in(channel, office, **then):
    office.model.will(call("create_ticket", title="Mouse", description="Dead.", **then), "Please confirm.")
    root = await office.alice.mention(channel, "open a ticket")
    await office.alice.waits_for("Please confirm.")
    await office.idle()
    return await office.alice.card(place=root)


async def test_a_receipt_and_what_follows_it_leave_a_channel_that_was_since_shared_outside(office, alice, model):
    card = await card_in(office.help, office, then="say where to get a spare")
    partner = share_outside(office)
    model.will("Spares are in room 12.")
    await alice.click(card)
    await alice.waits_for("Opened IT-1001", alice.dm_channel)
    await alice.waits_for("room 12", alice.dm_channel)
    assert "Opened" not in str([sent for _, sent in office.slack.calls if sent.get("channel") == office.help.id])
    await office.idle()
    await eventually(lambda: card.shown == POINTER)
    assert sorted(message.shown for message in partner.sees()) == ["Please confirm.", POINTER, POINTER]


async def test_a_failure_leaves_a_channel_that_was_since_shared_outside_and_is_tried_again(office, alice, monkeypatch):
    async def refuse(*_):
        raise ToolError("tool_failed", "The queue Payroll is locked.")

    card = await card_in(office.help, office)
    partner = share_outside(office)
    with monkeypatch.context() as patch:
        patch.setattr(BuiltinDesk, "create", refuse)
        await alice.click(card)
        failure = await alice.card("Payroll is locked", alice.dm_channel)
    await alice.click(failure, "Try again")
    assert await alice.waits_for("Opened IT-1001", alice.dm_channel) is failure
    await eventually(lambda: card.shown == POINTER)
    assert [message.shown for message in partner.sees() if message is not card] == ["Please confirm."]


async def test_a_slow_confirmation_is_not_drawn_again_in_a_channel_that_was_since_shared(office, alice, monkeypatch):
    card = await card_in(office.help, office)
    share_outside(office)
    fetch, release = People.fetch, asyncio.Event()

    async def slowly(*given):
        await release.wait()
        return await fetch(*given)

    monkeypatch.setattr(People, "fetch", slowly)
    await alice.click(card)
    await eventually(lambda: card.shown == POINTER)
    release.set()
    await alice.waits_for("Opened IT-1001", alice.dm_channel)


async def test_a_button_is_answered_by_dm_once_its_channel_is_shared_outside(closed_office, alice, model):
    office = await closed_office.start(it_channel=closed_office.staff.id, poll_seconds=0.1)
    await office.ada.click(await office.ada.card("staff channel"))
    await office.ada.submit({"title": "VPN is down", "message": "We are on it."})
    await office.ada.card("We are on it.")
    told = await alice.card("We are on it.", await alice.mention(office.help, "VPN won't connect"))
    partner = share_outside(office)
    model.will("Quit Tunnel.")
    await alice.click(told, "Something else")
    await alice.waits_for("Quit Tunnel.", alice.dm_channel)
    assert "VPN won't connect" in model.requests[-1]["messages"][-1]["content"]
    await office.idle()
    assert [message.shown for message in partner.sees() if message is not told] == [POINTER]


async def test_a_receipt_goes_to_the_dm_if_slack_will_not_say_who_reads_the_channel(office, alice):
    office.expects_refusals = True
    card = await card_in(office.help, office)
    office.slack.scopes.remove("channels:read")
    await alice.click(card)
    await alice.waits_for("Opened IT-1001", alice.dm_channel)
    await eventually(lambda: card.shown == POINTER)


async def test_a_receipt_that_can_go_neither_there_nor_to_the_dm_is_apologised_for(office, alice):
    card = await card_in(office.help, office)
    share_outside(office)
    office.slack.fail("chat.postMessage", "messages_tab_disabled", None)
    await alice.click(card)
    assert await alice.waits_for("would not let me") is card
    assert "IT-1001" not in card.shown


@pytest.mark.parametrize("kind", [{}, {"private": True}, {"group_dm": True}])
async def test_among_colleagues_a_receipt_stays_on_its_card_and_a_typed_turn_needs_no_check(office, alice, kind):
    card = await card_in(office.workspace.add_channel("ours", [alice.user], **kind), office)
    assert office.calls("conversations.info") == []
    await alice.click(card)
    assert await alice.waits_for("Opened IT-1001") is card

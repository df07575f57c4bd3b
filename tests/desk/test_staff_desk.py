"""The built-in desk as staff use it, the updates that reach employees, and reaching a person."""

import pytest

from tests.support.people import eventually
from tools import Caller, ToolError
from tools.tickets.builtin import BuiltinDesk


@pytest.fixture
async def office(closed_office):
    return await closed_office.start(it_channel=closed_office.staff.id, poll_seconds=0.1)


@pytest.fixture
def ada(closed_office):
    return closed_office.ada


@pytest.fixture
async def card(office, alice, ada):
    """Alice's new ticket, as staff see it."""
    await alice.click(await office.card_for(alice, "create_ticket", title="VPN drops", description="Tried a reboot."))
    assert "notified" not in (await alice.waits_for("Opened IT-1001")).shown
    return await ada.card("IT-1001 · VPN drops", office.staff)


def updates(person):
    return [message for message in person.sees(person.dm_channel) if "Reply" in message.buttons]


async def test_staff_take_reply_resolve_and_reopen_and_the_employee_hears_each_once(office, card, alice, ada, model):
    assert "From Alice" in card.shown
    assert "Tried a reboot." in card.shown
    await ada.click(card, "Take")
    await ada.waits_for("Taken by Ada")
    first = await alice.waits_for("The status is now: In progress")
    await ada.say(office.staff, "internal: probably her router", card)
    await ada.click(card, "Reply")
    await ada.submit({"reply": "Try the other gateway."})
    await alice.waits_for("Ada replied:\nTry the other gateway.", first)
    await ada.waits_for("Try the other gateway.", card)
    await ada.click(card, "Resolve")
    assert (await alice.waits_for("now: Closed", first)).buttons == ["Reply", "Reopen"]
    await eventually(lambda: "Reopen" in card.buttons)
    await ada.click(card, "Reopen")
    await alice.waits_for("now: Open", first)
    assert len(updates(alice)) == 4

    await alice.waits_for("OK.", await alice.dm("which gateway?", first))
    assert "IT-1001 (VPN drops)" in model.last_prompt
    assert "Try the other gateway." in model.last_prompt
    assert "router" not in await office.stored_text()


async def test_the_employees_own_actions_reach_staff_and_are_not_echoed(office, card, alice, ada):
    await ada.click(card, "Take")
    update = await alice.waits_for("In progress")
    await alice.click(update, "Reply")
    await alice.submit({"comment": "It is worse now."})
    assert "Alice commented" in (await ada.waits_for("It is worse now.", card)).shown
    await alice.click(update, "Close")
    await eventually(lambda: "Reopen" in card.buttons)
    await ada.click(card, "Reply")
    await ada.submit({"reply": "Glad it is over."})
    await alice.waits_for("Glad it is over.")
    assert len(updates(alice)) == 2


async def test_an_update_made_while_deskhand_was_down_arrives_once(office, card, alice):
    await office.stop()
    await office.desk.write_as_staff(await office.desk.ticket("IT-1001"), Caller("U9", "Kim"), "k1", "Fixed it.")
    for _ in range(2):
        await office.start(poll_seconds=0.1)
    await alice.waits_for("Fixed it.")
    await office.restart(poll_seconds=0.1)
    await office.desk.write_as_staff(await office.desk.ticket("IT-1001"), Caller("U9", "Kim"), "k2", "Really.")
    await alice.waits_for("Really.")
    assert len(updates(alice)) == 2


async def test_membership_is_checked_at_the_click(office, card, ada):
    click = ada.click_body(card, "Resolve")
    office.staff.members.remove(ada.user)
    await office.slack.deliver(click)
    await ada.waits_for("Only members of the private IT channel", ada.dm_channel)
    assert await office.is_open("IT-1001")


async def test_without_a_channel_nobody_is_said_to_know_and_tickets_appear_once_it_is_set(closed_office, alice, ada):
    office = await closed_office.start()
    await alice.click(await office.card_for(alice, "create_ticket", title="Early", description="d"))
    assert "Nobody has been notified" in (await alice.waits_for("Opened IT-1001")).shown
    await office.restart(it_channel=office.staff.id)
    await ada.card("IT-1001 · Early")


@pytest.mark.parametrize("kind", [{}, {"private": True, "external": True}])
async def test_a_channel_that_is_public_or_shared_outside_is_refused(closed_office, alice, ada, kind):
    closed_office.expects_refusals = True
    channel = closed_office.workspace.add_channel("open", [ada.user], **kind)
    office = await closed_office.start(it_channel=channel.id, poll_seconds=0.05)
    await alice.click(await office.card_for(alice, "create_ticket", title="Secret", description="d"))
    await alice.waits_for("Nobody has been notified")
    await eventually(lambda: len(office.calls("conversations.info")) > 5)
    assert ada.sees(channel) == []


@pytest.mark.parametrize("by_button", [False, True])
async def test_asking_for_a_person_gives_a_card_with_a_summary(office, alice, model, by_button):
    model.will("I do not know. [S0]")
    await alice.dm("the plotter jams on A0 paper")
    answer = await alice.card("I do not know.")
    await (alice.click(answer, "Talk to a person") if by_button else alice.dm("I want a human"))
    card = await alice.card("I would like to talk to a person.")
    assert "- the plotter jams on A0 paper" in card.shown
    await alice.click(card)
    await office.ada.card("IT-1001 · the plotter jams on A0 paper")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "refusal", [ToolError("permission_denied", "Who?", "no_account"), ToolError("tool_failed", "Down.", "tool_failed")]
)
async def test_a_request_that_cannot_be_filed_goes_to_the_it_channel(office, alice, ada, monkeypatch, refusal):
    async def refuse(*_):
        raise refusal

    monkeypatch.setattr(BuiltinDesk, "account", refuse)
    await alice.click(await office.card_for(alice, "create_ticket", title="No laptop", description="First day."))
    assert (await alice.waits_for("passed your request to IT staff")).buttons == []
    assert "alice@example.com" in (await ada.waits_for("First day.", office.staff)).shown.lower()


async def test_a_reply_on_a_ticket_that_was_not_being_watched_reaches_its_owner(office, alice, ada):
    await office.file_ticket(alice)
    await ada.click(await ada.card("IT-1001"), "Reply")
    await ada.submit({"reply": "Is it still so?"})
    assert await alice.waits_for("Is it still so?")


async def test_a_ticket_that_passed_to_a_colleague_brings_them_its_news_once_they_act_on_it(office, card, alice, bob):
    await office.redis.hset("deskhand:desk:ticket:1001", "owner", bob.id)
    await bob.click(await office.card_for(bob, "comment_on_ticket", ticket_id="IT-1001", comment="It is mine now."))
    await bob.waits_for("Added your comment")
    await office.desk.write_as_staff(await office.desk.ticket("IT-1001"), Caller("U9", "Kim"), "k1", "Which laptop?")
    assert [await bob.waits_for("Which laptop?")] == updates(bob)
    assert updates(alice) == []


async def test_asking_for_a_person_in_an_existing_thread_sums_up_that_thread(office, alice):
    root = await alice.say(office.help, "the scanner shows E42")
    await alice.mention(office.help, "I want a human", root)
    assert "Title\nAlice: the scanner shows E42" in (await alice.card()).shown


async def test_a_draft_is_titled_with_the_latest_question_of_a_dm(office, alice, model):
    await alice.waits_for("OK.", await alice.dm("how do I get a second screen?"))
    await alice.waits_for("OK.", await alice.dm("the plotter jams on A0 paper"))
    await alice.dm("human")
    assert "Title\nthe plotter jams" in (await alice.card()).shown


async def test_a_resolve_during_the_employees_own_comment_is_still_news(office, card, alice, monkeypatch):
    real = BuiltinDesk.comment

    async def overtaken(desk, ticket, *rest):
        await desk.write_as_staff(ticket, Caller("U9", "Kim"), "k1", "", status="closed")
        await real(desk, ticket, *rest)

    monkeypatch.setattr(BuiltinDesk, "comment", overtaken)
    await alice.click(await office.card_for(alice, "comment_on_ticket", ticket_id="IT-1001", comment="Any news?"))
    assert await alice.waits_for("now: Closed")

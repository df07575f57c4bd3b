"""The model only proposes. The click runs exactly what the card showed."""

import asyncio

from bot.playground.faults import Fault
from tests.support.people import eventually
from tests.support.scripted_model import call


async def test_a_call_only_posts_a_card_and_typing_yes_confirms_nothing(office, alice, model):
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    assert "has NOT run" in model.tool_results[0]["data"]["status"]
    model.will(call("list_my_tickets"), "Still open.")
    await alice.dm("yes")
    await alice.waits_for("Still open.")
    assert model.tool_results[-1]["data"][0]["status"] == "open"
    assert card.buttons == ["Close ticket", "Cancel"]


async def test_the_card_shows_everything_that_will_be_sent(office, alice):
    text = "".join(f"{number:04}*_<a&b>;" for number in range(650))
    card = await office.card_for(alice, "comment_on_ticket", ticket_id=await office.file_ticket(alice), comment=text)
    assert text in card.shown.replace("\n", "")
    await alice.click(card)
    await alice.waits_for("Added your comment")
    assert await office.comments("IT-1001") == [text]


async def test_somebody_elses_click_is_refused_privately_and_the_card_stays_usable(office, alice, bob, model):
    model.will(call("close_ticket", ticket_id=await office.file_ticket(alice)), "Please confirm.")
    await alice.mention(office.help, "close it")
    card = await bob.card()
    for label in card.buttons:
        await bob.click(card, label)
    refusal = await bob.waits_for("Only the person who asked")
    assert refusal not in alice.sees()
    assert await office.is_open("IT-1001")
    await alice.click(card)
    await alice.waits_for("Closed IT-1001")


async def test_a_card_works_after_a_redeploy_and_runs_its_stored_arguments(office, alice, model):
    first, second = await office.file_ticket(alice), await office.file_ticket(alice)
    card = await office.card_for(alice, "close_ticket", ticket_id=first)
    await office.restart()
    model.otherwise = call("close_ticket", ticket_id=second)
    await alice.click(card)
    await alice.waits_for(f"Closed {first}")
    assert [await office.is_open(first), await office.is_open(second)] == [False, True]


async def test_a_card_visibly_expires_and_a_stale_click_runs_nothing(closed_office, alice):
    office = await closed_office.start(card_seconds=1)
    stale = (await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))).snapshot()
    assert (await alice.waits_for("Expired")).buttons == []
    updates = len(office.calls("chat.update"))
    await alice.click(stale)
    await eventually(lambda: len(office.calls("chat.update")) > updates)
    assert await office.is_open("IT-1001")


async def test_a_click_after_the_hour_runs_nothing_even_before_the_card_is_redrawn(closed_office, alice):
    office = await closed_office.start(card_seconds=1, lease_seconds=60)
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    assert "Expires after" in card.shown
    await asyncio.sleep(1)
    await alice.click(card)
    await alice.waits_for("Expired")
    assert await office.is_open("IT-1001")


async def test_ownership_is_checked_again_at_the_click(office, alice, bob):
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    await office.redis.hset("deskhand:desk:ticket:1001", "owner", bob.id)
    await alice.click(card)
    assert (await alice.waits_for("no ticket with that number")).buttons == []
    assert await office.is_open("IT-1001")


async def test_a_corrected_card_replaces_the_old_one_which_can_no_longer_fire(office, alice):
    old = (await office.card_for(alice, "create_ticket", title="Mose", description="Dead.")).snapshot()
    new = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    await alice.waits_for("Withdrawn")
    await alice.click(old)
    await alice.click(new)
    await alice.waits_for("Opened IT-1001")
    assert await office.titles(alice) == ["Mouse"]


async def test_a_card_for_the_same_ticket_is_replaced_from_any_conversation(office, alice):
    ticket = await office.file_ticket(alice)
    close = await office.card_for(alice, "close_ticket", ticket_id=ticket)
    comment = await office.card_for(alice, "comment_on_ticket", ticket_id=ticket, comment="hi")
    office.workspace.advance(3000)
    await office.card_for(alice, "close_ticket", ticket_id="#1001")
    await eventually(lambda: "Withdrawn" in close.shown)
    assert comment.buttons


async def test_new_tickets_from_one_turn_or_other_conversations_stand_together(office, alice, model):
    model.will([call("create_ticket", title=title, description="d") for title in ("One", "Two")], "Two cards.")
    await alice.dm("two tickets")
    await alice.waits_for("Two cards.")
    office.workspace.advance(3000)
    await office.card_for(alice, "create_ticket", title="Three", description="d")
    for title in "One", "Two", "Three":
        await alice.click(await alice.card(title))
    await alice.waits_for("Opened IT-1003")


async def test_a_card_is_posted_once_though_slack_hangs_up(office, alice):
    office.slack.fail("chat.postMessage", Fault.DROP_AFTER)
    await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    assert sum(bool(message.buttons) for message in alice.sees()) == 1


async def test_a_click_on_a_forgotten_card_gets_an_answer(office, alice):
    card = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    await office.redis.delete(*await office.redis.keys("deskhand:proposal:*"))
    await alice.click(card)
    assert await alice.waits_for("no longer works")


async def test_a_click_does_not_wait_behind_a_turn(office, alice, model):
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    model.will([asyncio.Event()])
    await alice.dm("a slow question")
    await alice.click(card)
    assert await alice.waits_for("Closed IT-1001")


async def test_two_comments_from_one_turn_both_stand(office, alice, model):
    ticket = await office.file_ticket(alice)
    model.will([call("comment_on_ticket", ticket_id=ticket, comment=text) for text in ("One", "Two")], "Two cards.")
    await alice.waits_for("Two cards.", await alice.dm("add both"))
    for text in "One", "Two":
        card = await alice.card(text)
        await alice.click(card)
        await eventually(lambda card=card: "Added" in card.shown)
    assert await office.comments(ticket) == ["One", "Two"]


async def test_a_card_waits_out_a_slack_outage_without_asking_the_model_again(closed_office, alice, model):
    office = await closed_office.start(lease_seconds=1)
    office.slack.fail("chat.postMessage", Fault.SERVER_ERROR, times=3)
    model.will(call("create_ticket", title="Mouse", description="Dead."), "Please confirm.")
    await alice.dm("ticket please")
    await alice.click(await alice.card())
    await alice.waits_for("Opened IT-1001")
    assert len(model.requests) == 2

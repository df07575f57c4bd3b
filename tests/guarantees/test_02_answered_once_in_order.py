"""Every message to the bot is answered once, in order, whatever is redelivered, restarted or killed."""

import asyncio
import re
import signal
import time

import pytest

from bot.playground.faults import Fault
from tests.support.people import eventually
from tests.support.relay import Relay
from tests.support.scripted_model import DISCONNECT, call, error


async def shown_when_idle(office, person):
    await office.idle()
    return [message.shown for message in person.sees()]


async def hold(office, *before):
    """The next turn waits at the model until the returned event is set."""
    release = asyncio.Event()
    office.model.will([*before, release, "First."])
    return release


async def test_a_redelivered_event_is_answered_once(office, alice):
    (event,) = (await alice.dm("hello", deliver=False)).events
    await asyncio.gather(*(office.slack.deliver(event, retry=n) for n in range(3)))
    await alice.waits_for("OK.")
    await office.slack.deliver(event, retry=3)
    assert await shown_when_idle(office, alice) == ["OK."]


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0,), (1,)])
async def test_either_or_both_copies_of_a_mention_give_one_reply(office, alice, order):
    events = (await alice.mention(office.help, "hello", deliver=False)).events
    for index in order:
        await office.slack.deliver(events[index])
    assert await shown_when_idle(office, alice) == ["OK."]


async def test_one_send_under_two_timestamps_is_answered_once(office, alice):
    for _ in range(2):
        await alice.dm("hello", client_msg_id="same")
        await office.idle()
    assert await shown_when_idle(office, alice) == ["OK."]


async def test_edits_start_no_new_turn_however_late(office, alice):
    asked = await alice.mention(office.help, "helo")
    await alice.waits_for("OK.")
    await alice.edit(asked, asked.text.replace("helo", "hello"))
    await office.redis.delete(*await office.redis.keys("deskhand:seen:*"))
    office.workspace.advance(27 * 3600)
    await alice.edit(asked, asked.text + "!")
    assert await shown_when_idle(office, alice) == ["OK."]


async def test_messages_that_wait_are_answered_in_order_and_one_persons_together(office, alice, bob, model):
    release = await hold(office)
    model.will("Second.", "Third.")
    root = await alice.mention(office.help, "one")
    await eventually(lambda: model.requests)
    two, three = [await alice.mention(office.help, text, root, deliver=False) for text in ("two", "three")]
    four = await bob.mention(office.help, "four", root, deliver=False)
    for message in four, three, two:
        await office.slack.deliver(message.events[0])
    release.set()
    assert await shown_when_idle(office, alice) == ["First.", "Second.", "Third."]
    assert [request["messages"][-1]["content"] for request in model.requests[1:]] == [
        "Alice: two\n\nthree",
        "Bob: four",
    ]


async def test_a_follow_up_that_overtakes_its_mention_is_not_lost(office, alice, model):
    root = await alice.mention(office.help, "my mouse is dead", deliver=False)
    await alice.say(office.help, "it is the wireless one", root)
    await office.slack.deliver(root.events[0], retry=2)
    await office.idle()
    assert "it is the wireless one" in model.last_prompt


async def test_no_message_is_stranded_as_a_worker_lets_go(closed_office, alice, model):
    office = await closed_office.start(lease_seconds=30, messages_per_minute=1000, streams_per_minute=0)
    for number in range(60):
        await alice.dm(f"({number})")
        await asyncio.sleep(number % 12 * 0.002)
    await office.idle()
    asked = [n for request in model.requests for n in re.findall(r"\((\d+)\)", request["messages"][-1]["content"])]
    assert asked == [str(number) for number in range(60)]


async def test_a_turn_that_outlasts_the_lease_keeps_its_thread(closed_office, alice, model):
    for _ in range(2):
        office = await closed_office.start(lease_seconds=0.8)
    model.will([2.0, "First."], "Second.")
    await alice.dm("one")
    await eventually(lambda: model.requests)
    await alice.dm("two")
    assert await shown_when_idle(office, alice) == ["First.", "Second."]
    assert len(model.requests) == 2


async def test_a_killed_turn_is_repaired_and_its_card_withdrawn(closed_office, alice, model):
    office, close = closed_office, call("close_ticket", ticket_id="IT-1001")
    await office.file_ticket(alice)
    process = await office.serve()
    model.will(close, ["Half an ans ", asyncio.Event()], close, "The whole answer.")
    await alice.dm("close it")
    await eventually(lambda: any(message.streaming for message in alice.sees()))
    process.kill()
    await office.start()
    await alice.waits_for("The whole answer.")
    await alice.waits_for("Withdrawn")
    withdrawn, reply, card = alice.sees()
    assert (withdrawn.buttons, reply.shown, len(card.buttons)) == ([], "The whole answer.", 2)


async def test_a_worker_that_lost_its_lease_stops_writing(closed_office, alice, model):
    office = closed_office
    await office.start(work=False)
    paused = await office.serve("worker")
    release = await hold(office)
    model.will("From the successor.")
    await alice.dm("hello")
    await eventually(lambda: model.requests)
    paused.send_signal(signal.SIGSTOP)
    await office.start(receive=False)
    await alice.waits_for("From the successor.")
    release.set()
    paused.send_signal(signal.SIGCONT)
    await eventually(lambda: '"model"' in paused.log.read_text())
    paused.terminate()
    await paused.wait()
    assert await shown_when_idle(office, alice) == ["From the successor."]
    assert "First." not in await office.stored_text()


async def test_sigterm_finishes_the_turn_in_flight_on_the_embedded_server(closed_office, alice, model):
    process = await closed_office.serve(redis_url=None, shutdown_seconds=8)
    release = await hold(closed_office)
    await alice.dm("hello")
    await eventually(lambda: model.requests)
    process.terminate()
    await eventually(lambda: "stopping" in process.log.read_text())
    release.set()
    assert await process.wait() == 0
    assert [message.shown for message in alice.sees()] == ["First."]


async def test_shutdown_hands_back_a_turn_that_cannot_finish(closed_office, alice, model):
    office = await closed_office.start(lease_seconds=30)
    await hold(office, "Half an ans ")
    await alice.dm("hello")
    await eventually(alice.sees)
    await office.restart(lease_seconds=30)
    assert await shown_when_idle(office, alice) == ["OK."]


async def test_a_card_pressed_before_a_rerun_is_not_offered_again(office, alice, model):
    create = call("create_ticket", title="Mouse", description="Dead.")
    model.will(create, [asyncio.Event()], create, "Sorted.")
    await alice.dm("ticket please")
    await alice.click(await alice.card())
    await alice.waits_for("Opened IT-1001")
    await office.restart()
    await alice.waits_for("Sorted.")
    assert not any(message.buttons for message in alice.sees())


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (error(401), "refused my request"),
        (error(429, {"error": {"type": "insufficient_quota"}}), "allowance has run out"),
        (["Half an ans ", 0.1, DISCONNECT], "cannot reach the AI model"),
        ("", "could not come to an answer"),
    ],
)
async def test_a_failure_gets_plain_words_a_reference_and_a_contact(office, alice, model, capfd, step, words):
    model.will(step)
    await alice.dm("the word is heron")
    (reply,) = await shown_when_idle(office, alice)
    assert words in reply
    assert "the help line" in reply
    assert re.search(r"`(\w+)`", reply)[1] in capfd.readouterr().err
    await alice.waits_for("OK.", await alice.dm("try again"))
    assert "heron" in model.last_prompt


async def test_a_message_that_cannot_be_shown_anywhere_does_not_block_its_thread(closed_office, alice):
    office = await closed_office.start(streams_per_minute=0)
    office.slack.fail("chat.postMessage", "invalid_blocks", times=4)
    await alice.dm("one")
    await office.idle()
    await alice.waits_for("OK.", await alice.dm("two"))
    assert "deskhand_given_up 1.0" in (await office.get("/metrics"))[1]


async def test_a_worker_that_lost_its_lease_during_a_429_does_not_post(closed_office, redis_url, alice):
    async with Relay(redis_url) as relay:
        office = await closed_office.start(redis_url=relay.url, streams_per_minute=0, lease_seconds=0.3)
        office.slack.fail("chat.postMessage", Fault.RATE_LIMIT)
        await alice.dm("hello")
        await eventually(lambda: office.calls("chat.postMessage"))
        relay.cut()
        await office.start(streams_per_minute=0, lease_seconds=0.3)
        await alice.waits_for("OK.")
        relay.up = True
        await asyncio.sleep(1.3)
        assert await shown_when_idle(office, alice) == ["OK."]
        await office.stop()


async def test_a_rerun_offers_again_the_card_that_was_not_pressed(office, alice, model):
    both = [call("create_ticket", title=title, description="d") for title in ("Screen", "Mouse")]
    model.will(both, [asyncio.Event()], both, "Sorted.")
    await alice.dm("two tickets please")
    await alice.click(await alice.card("Mouse"))
    await alice.waits_for("Opened IT-1001")
    await office.restart()
    await alice.waits_for("Sorted.")
    await alice.waits_for("Withdrawn")
    assert ["Screen" in message.shown for message in alice.sees() if message.buttons] == [True]


@pytest.mark.parametrize("job", ["drain", "poll"])
async def test_work_that_waits_behind_a_dead_workers_slot_is_not_left_there(closed_office, alice, job):
    """The worker went on renewing its slot for a few leases, and then died with no job left to redeliver."""
    slot = f"lanes:concurrency:job:drain {alice.dm_channel.id}" if job == "drain" else "quick:concurrency:job:poll "
    await closed_office.redis.zadd(f"deskhand:jobs:{slot}", {"dead": time.time() + 2.5})
    office = await closed_office.start(lease_seconds=0.5, it_channel=closed_office.staff.id)
    await alice.click(await office.card_for(alice, "create_ticket", title="Mouse", description="Dead."))
    await office.ada.click(await office.ada.card("IT-1001"), "Resolve")
    await alice.waits_for("status is now")

"""A call to Slack can land after its caller has given up or died. What it leaves is found and put right."""

import asyncio

import pytest
import redis

from bot.playground.faults import Fault
from bot.slack import api, posts
from bot.slack.identity import People
from tests.support.people import eventually
from tests.support.relay import Relay
from tests.support.scripted_model import call
from tools import ToolError
from tools.tickets.builtin import BuiltinDesk

QUICK = {"settle_seconds": 0.6, "lease_seconds": 0.8}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(api, "CALL_SECONDS", 0.5)
    monkeypatch.setattr(api, "RETRY_DELAYS", (0.01, 0.01))
    monkeypatch.setattr(posts, "LOOK_AFTER", (0.01, 0.01))


def held(office, method, when=None):
    lands = asyncio.Event()
    office.slack.fail(method, lands, when=when)
    return lands


async def removed(office, person):
    await eventually(lambda: office.calls("chat.delete"))
    await eventually(lambda: any(message.deleted for message in person.dm_channel.by_ts.values()))
    return person.sees()


async def test_a_reply_that_lands_after_its_resend_is_removed(closed_office, alice):
    office = await closed_office.start(streams_per_minute=0, **QUICK)
    lands = held(office, "chat.postMessage")
    await alice.dm("hello")
    first = await alice.waits_for("OK.")
    lands.set()
    assert await removed(office, alice) == [first]


async def test_the_copy_of_a_card_that_stays_is_the_one_that_gets_the_receipt(closed_office, alice):
    office = await closed_office.start(streams_per_minute=0, **QUICK)
    lands = held(office, "chat.postMessage")
    card = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    lands.set()
    assert [message for message in await removed(office, alice) if message.buttons] == [card]
    await alice.click(card)
    assert await alice.waits_for("Opened IT-1001") is card


async def test_a_stream_that_opens_unheard_is_removed_and_the_next_turns_is_not(closed_office, alice, model):
    office = await closed_office.start(**QUICK)
    lands, goes_on = held(office, "chat.startStream"), asyncio.Event()
    model.will(["The first one ", 0.1, "ends."], ["The second one ", goes_on, "ends."])
    asked = await alice.dm("one")
    await alice.waits_for("The first one ends.")
    await alice.dm("two", asked)
    await eventually(lambda: any(message.streaming for message in alice.sees()))
    lands.set()
    looks = len(office.calls("conversations.replies"))
    await eventually(lambda: len(office.calls("conversations.replies")) > looks)
    goes_on.set()
    assert [m.shown for m in await removed(office, alice)] == ["The first one ends.", "The second one ends."]
    assert set(office.workspace.statuses.values()) == {"active"}


async def test_a_card_that_lands_after_it_was_withdrawn_shows_that(closed_office, alice, model):
    office = await closed_office.start(streams_per_minute=0, shutdown_seconds=0.01, **QUICK)
    lands = held(office, "chat.postMessage")
    model.will(call("create_ticket", title="Mouse", description="Dead."))
    await alice.dm("a ticket please")
    await eventually(lambda: office.calls("chat.postMessage"))
    await office.restart(streams_per_minute=0, **QUICK)
    await alice.waits_for("OK.")
    await eventually(lambda: len(office.calls("conversations.replies")) >= 2)
    lands.set()
    assert (await alice.waits_for("Withdrawn")).buttons == []


async def test_progress_that_lands_on_top_of_a_receipt_is_drawn_over(closed_office, alice, monkeypatch):
    real = BuiltinDesk.create

    async def slowly(*given):
        await asyncio.sleep(0.3)
        return await real(*given)

    monkeypatch.setattr(BuiltinDesk, "create", slowly)
    monkeypatch.setattr("bot.jobs.cards.settling.SLOW_SECONDS", 0.5)
    office = await closed_office.start(**QUICK)
    card = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    lands = held(office, "chat.update")
    await alice.click(card)
    await alice.waits_for("Opened IT-1001")
    lands.set()
    await alice.waits_for("Working on it")
    await alice.waits_for("Opened IT-1001")


async def test_a_failure_that_lands_on_top_of_the_receipt_of_a_retry_is_drawn_over(closed_office, alice, monkeypatch):
    async def refuse(*_):
        raise ToolError("tool_failed", "The queue is locked.")

    office = await closed_office.start(**QUICK | {"settle_seconds": 1.5})
    card = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    lands = held(office, "chat.update", lambda call: "is locked" in str(call))
    with monkeypatch.context() as patch:
        patch.setattr(BuiltinDesk, "create", refuse)
        await alice.click(card)
        await alice.card("is locked")
    await alice.click(card, "Try again")
    await alice.waits_for("Opened IT-1001")
    lands.set()
    await alice.waits_for("is locked")
    await alice.waits_for("Opened IT-1001")


@pytest.mark.parametrize("fault", [redis.ConnectionError, redis.TimeoutError])
async def test_a_job_that_is_on_no_agenda_runs_again_after_a_fault_of_redis(office, alice, monkeypatch, fault):
    async def fail_once(*_):
        monkeypatch.undo()
        raise fault

    monkeypatch.setattr(People, "get", fail_once)
    await alice.open_home()
    assert "Open a ticket" in (await eventually(lambda: alice.home)).buttons


async def test_a_status_that_cannot_be_reset_blocks_nothing_and_is_reset_later(closed_office, alice, model):
    office = await closed_office.start(**QUICK)
    office.slack.fail("chat.startStream", Fault.SERVER_ERROR, None)
    office.slack.fail("agents.sessions.setStatus", Fault.SERVER_ERROR, None, lambda call: call["status"] == "active")
    model.will([0.1, "First."], [0.1, "Second."])
    await alice.waits_for("First.", await alice.dm("one"))
    await alice.waits_for("Second.", await alice.dm("two"))
    assert "processing" in office.workspace.statuses.values()
    office.slack.heal()
    await eventually(lambda: set(office.workspace.statuses.values()) == {"active"})


async def test_a_follow_up_between_a_late_mention_and_an_early_one_is_answered(office, alice, model):
    root = await alice.mention(office.help, "one", deliver=False)
    between = await alice.say(office.help, "two", root, deliver=False)
    await alice.mention(office.help, "three", root)
    await office.slack.deliver(between.events[0])
    await office.idle()
    await office.slack.deliver(root.events[0], retry=2)
    await office.idle()
    assert model.requests[-1]["messages"][-1]["content"].endswith("two")


async def test_a_worker_that_comes_back_long_after_its_successor_has_its_own_card_put_right(
    closed_office, redis_url, alice, model, monkeypatch
):
    monkeypatch.setattr(api, "CALL_SECONDS", 10)
    async with Relay(redis_url) as relay:
        office = await closed_office.start(redis_url=relay.url, streams_per_minute=0, **QUICK)
        lands = held(office, "chat.postMessage")
        model.will(call("create_ticket", title="Mouse", description="Dead."))
        await alice.dm("a ticket please")
        await eventually(lambda: office.calls("chat.postMessage"))
        relay.cut()
        await office.start(streams_per_minute=0, **QUICK)
        await alice.waits_for("OK.")

        async def all_looks_are_over():
            return not await office.redis.exists("deskhand:doubts", "deskhand:proposals")

        await eventually(all_looks_are_over)
        relay.up = True
        lands.set()
        assert (await alice.waits_for("Withdrawn")).buttons == []
        await office.stop()


async def test_a_rerun_takes_over_its_unheard_stream_even_below_its_own_card(office, alice, model):
    lands, goes_on = held(office, "chat.startStream"), asyncio.Event()
    model.will(["Half an ans ", asyncio.Event()], [goes_on, call("create_ticket", title="Mouse", description="d")])
    await alice.dm("a ticket please")
    await eventually(lambda: office.calls("chat.startStream"))
    await office.restart()
    lands.set()
    await eventually(alice.sees)
    goes_on.set()
    await office.idle()
    reply, card = alice.sees()
    assert (reply.shown, len(card.buttons)) == ("OK.", 2)

"""One poisonous message never blocks or fails others, and one person's flood does not hold anyone up."""

import asyncio
import json
import time

import pytest
from redis.asyncio import Redis

from bot.jobs.turns.briefing import Briefing
from bot.playground.faults import Fault
from bot.queue import inbox, jobs
from bot.slack import api, posts
from tests.support.people import eventually
from tests.support.relay import Relay

SORRY = "something went wrong on my side"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(inbox, "MOST_INTERRUPTIONS", 2)
    monkeypatch.setattr(api, "RETRY_DELAYS", ())
    monkeypatch.setattr(posts, "LOOK_AFTER", ())


def on_poison(monkeypatch, react):
    real = Briefing.passages

    async def passages(briefing, scene):
        await react(scene)
        return await real(briefing, scene)

    monkeypatch.setattr(Briefing, "passages", passages)


async def test_a_message_that_always_times_out_gets_an_apology_and_frees_its_thread(
    closed_office, alice, monkeypatch, impatient
):
    async def time_out(scene):
        if scene.text == "poison":
            raise TimeoutError

    on_poison(monkeypatch, time_out)
    office = await closed_office.start(lease_seconds=0.4)
    asked = await alice.dm("poison")
    await eventually(lambda: office.redis.keys("deskhand:lane:*:taken"))
    await alice.dm("hello", asked)
    await alice.waits_for("OK.")
    assert [SORRY in message.shown for message in alice.sees()] == [True, False]
    assert "deskhand_given_up 1.0" in (await office.get("/metrics"))[1]


async def test_an_outage_of_any_length_gives_nothing_up(closed_office, alice, impatient):
    office = await closed_office.start(lease_seconds=0.4, streams_per_minute=0)
    office.slack.fail("chat.postMessage", Fault.SERVER_ERROR, None)
    await alice.dm("hello")
    await eventually(lambda: sum(SORRY in call["text"] for call in office.calls("chat.postMessage")) >= 4)
    office.slack.heal()
    office.slack.fail("chat.postMessage", Fault.SERVER_ERROR, None, lambda call: SORRY in call["text"])
    await office.idle()
    assert [message.shown for message in alice.sees()] == ["OK."]


async def test_where_a_thread_takes_no_post_the_apology_goes_to_the_dm(closed_office, alice, impatient):
    office = await closed_office.start(lease_seconds=0.4, streams_per_minute=0)
    office.slack.fail("chat.postMessage", Fault.SERVER_ERROR, None, lambda call: call["channel"] == office.help.id)
    await alice.mention(office.help, "hello")
    await alice.waits_for(SORRY, alice.dm_channel)


async def test_a_message_that_kills_its_worker_fails_nobody_else(closed_office, alice, bob, model, monkeypatch):
    """The crash is played by ending every drain at once, with no chance to record anything."""
    drains, real = set(), inbox.Inbox.drain

    async def drain(*given):
        drains.add(task := asyncio.create_task(real(*given)))
        await asyncio.wait([task])

    async def crash(scene):
        if scene.text == "poison":
            await asyncio.sleep(0.15)
            for task in drains:
                task.cancel()
            await asyncio.sleep(1)

    monkeypatch.setattr(inbox.Inbox, "drain", drain)
    monkeypatch.setattr(inbox.Inbox, "_attempt", lambda _, batch, handler: handler.handle(batch))
    on_poison(monkeypatch, crash)
    model.otherwise = [0.4, "OK."]
    office = await closed_office.start(lease_seconds=0.4, streams_per_minute=0)
    await asyncio.gather(alice.dm("poison"), bob.dm("hello"))
    await alice.waits_for(SORRY)
    await office.idle()
    assert [message.shown for message in bob.sees()] == ["OK."]


async def test_restarts_are_no_strikes_against_a_turn(closed_office, alice, model):
    model.will(*[[asyncio.Event()]] * 5)
    await closed_office.start(shutdown_seconds=0.01)
    await alice.dm("hello")
    for takes in range(1, 6):
        await eventually(lambda takes=takes: len(model.requests) == takes)
        await closed_office.restart(shutdown_seconds=0.01)
    await alice.waits_for("OK.")


async def test_a_flood_over_many_threads_is_refused_once_and_holds_nobody_up(closed_office, alice, bob):
    office = await closed_office.start(streams_per_minute=0)
    office.workspace.advance(61 - office.workspace.now() % 60)
    office.slack.enforce_rate_limits = True
    await asyncio.gather(*(alice.mention(office.help, f"flood {number}") for number in range(100)))
    await eventually(lambda: len(office.slack.throttled) >= 28)
    began = time.monotonic()
    await bob.waits_for("OK.", await bob.mention(office.help, "hello"))
    assert time.monotonic() - began < 5  # One wait for the channel's window, in place of thirty posts' worth.
    assert await office.redis.zcard("deskhand:lanes") <= 32
    assert len({call["thread_ts"] for call in office.calls("chat.postMessage") if "more than" in call["text"]}) == 1


async def test_the_queue_forgets_workers_that_are_gone(closed_office, alice, monkeypatch):
    monkeypatch.setattr(jobs, "FORGET_WORKERS_AFTER", 1)

    async def known():
        return await closed_office.redis.xinfo_consumers("deskhand:jobs:lanes:stream", "docket-workers")

    office = await closed_office.start(lease_seconds=0.6)
    await alice.waits_for("OK.", await alice.dm("one"))
    await office.idle()
    (gone,) = await known()
    await office.restart(lease_seconds=0.6)

    async def forgotten():
        return gone["name"] not in json.dumps(await known())

    await eventually(forgotten)
    await alice.waits_for("OK.", await alice.dm("two"))


async def test_a_dead_workers_job_does_not_wait_for_its_own_slot(closed_office, redis_url, alice):
    """The slot is dated in the future, as if it had been renewed just after the job."""
    office = await closed_office.start(work=False)
    await alice.dm("hello")
    stream, slot = "deskhand:jobs:lanes:stream", f"deskhand:jobs:lanes:concurrency:job:drain {alice.dm_channel.id}"
    async with Redis.from_url(redis_url) as redis:
        await redis.xgroup_create(stream, "docket-workers", "0")
        await redis.xreadgroup("docket-workers", "dead", {stream: ">"})
        ((_, job),) = await redis.xrange(stream)
        await redis.zadd(slot, {job[b"key"]: time.time() + 60})
    await office.start(receive=False, lease_seconds=0.4)
    await alice.waits_for("OK.")


@pytest.mark.parametrize("mishap", ["lease lost", "redis away"])
async def test_a_worker_that_lives_on_takes_its_strike_back(closed_office, redis_url, alice, monkeypatch, mishap):
    strikes = []

    async def once(scene):
        strikes.append(scene.batch.strikes)
        if len(strikes) == 1 and mishap == "lease lost":
            await office.redis.hset(scene.batch.key, "epoch", "another worker's")
        elif len(strikes) == 1:
            relay.cut()
            asyncio.get_running_loop().call_later(0.2, setattr, relay, "up", True)

    on_poison(monkeypatch, once)
    async with Relay(redis_url) as relay:
        office = await closed_office.start(redis_url=relay.url, streams_per_minute=0, lease_seconds=1)
        await alice.dm("my mouse is dead")
        await alice.waits_for("OK.")
        await office.stop()
    assert strikes == [0, 0]

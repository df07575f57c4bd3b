"""A message or click is acknowledged only once Redis has it."""

import json

import aiohttp
import pytest

from bot.playground.faults import Fault
from tests.support.people import eventually
from tests.support.relay import Relay


@pytest.fixture
async def relay(redis_url):
    async with Relay(redis_url) as relay:
        yield relay


@pytest.mark.parametrize("start", ["start", "start_over_http"])
async def test_with_redis_down_a_message_is_not_acknowledged_and_its_retry_is_answered(
    relay, closed_office, alice, start
):
    office = await getattr(closed_office, start)(redis_url=relay.url)
    (event,) = (await alice.dm("hello", deliver=False)).events
    relay.cut()
    assert not await office.slack.deliver(event)
    assert (await office.get("/readyz"))[0] == 503
    assert (await office.get("/healthz"))[0] == 200
    relay.up = True
    assert await office.slack.deliver(event, retry=1)
    await alice.waits_for("OK.")


async def test_with_redis_down_a_click_fails_and_works_when_pressed_again(relay, closed_office, alice):
    office = await closed_office.start_over_http(redis_url=relay.url)
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    relay.cut()
    assert not await alice.click(card)
    relay.up = True
    assert await alice.click(card)
    await alice.waits_for("Closed IT-1001")


async def test_what_was_acknowledged_with_no_worker_is_done_when_one_starts(closed_office, alice):
    office = await closed_office.start()
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    await office.restart(work=False)
    assert await alice.click(card)
    asked = await alice.dm("hello")
    assert "deskhand_queue_depth 1.0" in (await office.get("/metrics"))[1]
    await office.restart(receive=False)
    await alice.waits_for("OK.", asked)
    await alice.waits_for("Closed IT-1001")


async def test_trouble_with_auth_test_loses_no_message(office, alice):
    office.slack.fail("auth.test", Fault.RATE_LIMIT, times=None)
    await alice.dm("hello")
    assert await alice.waits_for("OK.")


@pytest.mark.parametrize("signature", ["v0=" + "0" * 64, "", "é"])
async def test_a_bad_signature_is_refused_and_nothing_is_stored(closed_office, alice, signature):
    office = await closed_office.start_over_http(work=False)
    (event,) = (await alice.dm("hello", deliver=False)).events
    headers = {"X-Slack-Signature": signature, "X-Slack-Request-Timestamp": event["event"]["ts"].split(".")[0]}
    async with aiohttp.ClientSession() as session:
        async with session.post(office.slack.request_urls[0], json=event, headers=headers) as reply:
            assert reply.status == 401
        async with session.post(office.slack.request_urls[0], data=b"{\xff", headers=headers) as reply:
            assert reply.status == 400
    assert await office.redis.keys("deskhand:lane*") == []


async def test_slack_can_verify_the_request_url(closed_office):
    office = await closed_office.start_over_http()
    assert await office.slack.deliver({"type": "url_verification", "challenge": "abc"})


async def test_socket_mode_has_no_unsigned_http_door(office, alice):
    (event,) = (await alice.dm("hello", deliver=False)).events
    async with aiohttp.ClientSession() as session:
        reply = await session.post(f"http://127.0.0.1:{office.port}/slack/events", json=event)
    assert reply.status == 404


async def test_readiness_reflects_the_socket_and_not_just_the_process(office, alice):
    async def ready():
        return json.loads((await office.get("/readyz"))[1])

    async def deaf():
        return not (await ready())["slack"]

    async def all_well():
        return await ready() == {"redis": True, "index": True, "slack": True}

    await eventually(all_well)
    office.slack.cut(refuse=True)
    await eventually(deaf)


async def test_events_keep_coming_after_slack_refreshes_the_socket(office, alice):
    office.slack.retry_delays = (0.2, 0.5, 1)
    await office.slack.disconnect()
    await alice.dm("hello")
    assert await alice.waits_for("OK.")

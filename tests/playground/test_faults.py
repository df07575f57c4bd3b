"""Scheduled faults, rate tiers and TLS."""

import asyncio
import ssl

import aiohttp
import pytest
import trustme
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.playground.server import Fault, StandIn
from tests.support.people import eventually


@pytest.mark.parametrize(
    ("how", "status"), [("internal_error", 200), (Fault.RATE_LIMIT, 429), (Fault.SERVER_ERROR, 500)]
)
async def test_an_error_applies_nothing_and_blames_nobody(client, stand_in, alice, how, status):
    stand_in.fail("chat.postMessage", how)
    with pytest.raises(SlackApiError) as raised:
        await client.chat_postMessage(channel=alice.id, text="lost")
    await client.chat_postMessage(channel=alice.id, text="kept")
    assert raised.value.response.status_code == status
    assert ([message.text for message in alice.sees()], stand_in.refusals) == (["kept"], [])


@pytest.mark.parametrize(("how", "posted"), [(Fault.DROP_BEFORE, 0), (Fault.DROP_AFTER, 1)])
async def test_a_hang_up_hides_whether_the_call_was_applied(client, stand_in, alice, how, posted):
    stand_in.fail("chat.postMessage", how)
    with pytest.raises(aiohttp.ClientError):
        await client.chat_postMessage(channel=alice.id, text="x")
    assert len(alice.sees()) == posted


async def test_a_held_call_is_applied_even_after_its_caller_gave_up(client, stand_in, alice):
    stand_in.fail("chat.postMessage", release := asyncio.Event())
    call = asyncio.create_task(client.chat_postMessage(channel=alice.id, text="late"))
    await eventually(lambda: stand_in.calls)
    call.cancel()
    await client.auth_test()
    assert alice.sees() == []
    release.set()
    await alice.waits_for("late")


async def test_a_lasting_fault_hits_matching_calls_until_healed(client, stand_in, alice, bob, error_of):
    stand_in.fail("users.info", "fatal_error", times=None, when=lambda arguments: arguments["user"] == bob.id)
    assert [await error_of(client.users_info(user=bob.id)) for _ in range(2)] == ["fatal_error"] * 2
    await client.users_info(user=alice.id)
    stand_in.heal()
    await client.users_info(user=bob.id)


async def test_the_twenty_first_stream_in_a_minute_must_wait(client, stand_in, workspace, alice):
    stand_in.enforce_rate_limits = True
    question = await alice.dm("help", deliver=False)
    start = {"channel": question.channel, "thread_ts": question.ts}
    for _ in range(20):
        await client.chat_startStream(**start)
    with pytest.raises(SlackApiError) as raised:
        await client.chat_startStream(**start)
    workspace.advance(int(raised.value.response.headers["Retry-After"]))
    await client.chat_startStream(**start)
    assert (stand_in.throttled, stand_in.refusals) == (["chat.startStream"], [])


async def test_posting_is_limited_in_each_channel(client, stand_in, alice, bob, error_of):
    stand_in.enforce_rate_limits = True
    for _ in range(3):
        await client.chat_postMessage(channel=alice.id, text="x")
    assert await error_of(client.chat_postMessage(channel=alice.id, text="x")) == "ratelimited"
    await client.chat_postMessage(channel=bob.id, text="x")


async def test_socket_mode_works_over_tls(workspace):
    authority = trustme.CA()
    serving, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.issue_cert("127.0.0.1").configure_cert(serving)
    authority.configure_trust(trusting)
    async with StandIn(workspace, ssl=serving) as stand_in:
        client = AsyncWebClient(stand_in.bot_token, base_url=stand_in.api_url, ssl=trusting)
        handler = AsyncSocketModeHandler(AsyncApp(client=client), stand_in.app_token)
        await handler.connect_async()
        await stand_in.connected()
        await handler.close_async()
        assert handler.client.wss_uri.startswith("wss://127.0.0.1:")

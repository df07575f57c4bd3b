"""A stand-in with two people and a channel, the real Slack client, and a real Bolt app on each transport."""

from contextlib import AsyncExitStack

import pytest
from aiohttp.test_utils import TestServer
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.playground.server import StandIn
from bot.playground.workspace import Workspace
from tests.support.people import Person


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
async def stand_in(workspace):
    async with StandIn(workspace) as stand_in:
        yield stand_in


@pytest.fixture
def alice(stand_in, workspace):
    return Person(stand_in, workspace.add_user("alice"))


@pytest.fixture
def bob(stand_in, workspace):
    return Person(stand_in, workspace.add_user("bob"))


@pytest.fixture
def channel(workspace, alice, bob):
    return workspace.add_channel("it-help", [alice.user, bob.user])


@pytest.fixture
def client(stand_in):
    return AsyncWebClient(stand_in.bot_token, base_url=stand_in.api_url, retry_handlers=[])


@pytest.fixture
def error_of():
    async def error_of(call):
        with pytest.raises(SlackApiError) as raised:
            await call
        return raised.value.response["error"]

    return error_of


@pytest.fixture
def bolt(stand_in, client):
    return AsyncApp(
        client=client,
        signing_secret=stand_in.signing_secret,
        process_before_response=True,
        ignoring_self_events_enabled=False,
    )


@pytest.fixture
async def connect(stand_in, bolt):
    async with AsyncExitStack() as stack:

        async def connect(transport):
            if transport == "http":
                server = await stack.enter_async_context(TestServer(bolt.web_app()))
                stand_in.request_urls.append(str(server.make_url("/slack/events")))
                return
            handler, before = AsyncSocketModeHandler(bolt, stand_in.app_token), stand_in.sockets.count
            stack.push_async_callback(handler.close_async)
            await handler.connect_async()
            await stand_in.connected(before + 1)

        yield connect


@pytest.fixture(params=["socket", "http"])
async def app(request, bolt, connect):
    await connect(request.param)
    return bolt

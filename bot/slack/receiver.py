"""Bolt, over Socket Mode or signed HTTP, set up to acknowledge a payload only after we have stored it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import structlog
from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.middleware.async_middleware import AsyncMiddleware
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_bolt.response import BoltResponse

from bot.errors import SetupError
from bot.slack.api import Json, SlackApi, SlackDown, SlackRefused
from bot.slack.identity import Bot

log = structlog.get_logger()

Receive = Callable[[Json], Awaitable[Json | None]]
STORE_SECONDS = 2.5  # Slack waits for three.
PING_SECONDS = 5


class StoreThenAcknowledge(AsyncMiddleware):
    """Bolt acknowledges before a listener runs, and even when its own authorization fails. This runs before both."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive

    async def async_process(self, *, req: AsyncBoltRequest, resp: BoltResponse, next: Any) -> BoltResponse:
        if req.body.get("type") == "url_verification":
            return BoltResponse(status=200, body={"challenge": req.body.get("challenge")})
        try:
            async with asyncio.timeout(STORE_SECONDS):
                return BoltResponse(status=200, body=await self._receive(req.body) or "")
        except Exception as error:
            log.error("not_stored", error=error)
            return BoltResponse(status=503, body="Not stored. Please send it again.")


class Receiver:
    def __init__(self, api: SlackApi, bot: Bot, signing_secret: str | None, receive: Receive) -> None:
        async def authorize() -> AuthorizeResult:
            return AuthorizeResult(enterprise_id=bot.enterprise_id, team_id=bot.team_id, bot_user_id=bot.user_id)

        quiet = logging.getLogger("slack_bolt")
        quiet.setLevel(logging.ERROR)  # Bolt builds debug text, payloads included, unless a level is set.
        self._api = api
        self._socket: AsyncSocketModeHandler | None = None
        self._app = AsyncApp(
            name="deskhand",
            client=api.client,
            logger=quiet,
            authorize=authorize,
            before_authorize=StoreThenAcknowledge(receive),
            signing_secret=signing_secret or "",
            request_verification_enabled=bool(signing_secret),
        )

    async def over_http(self, request: web.Request) -> web.Response:
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError, LookupError):
            raise web.HTTPBadRequest(text="That is not a payload from Slack.") from None
        return await to_aiohttp_response(await self._app.async_dispatch(parsed))

    @asynccontextmanager
    async def over_socket(self, app_token: str) -> AsyncIterator[None]:
        url = await self._first_url(app_token)
        self._socket = AsyncSocketModeHandler(self._app, app_token, ping_interval=PING_SECONDS)
        self._socket.client.proxy = self._api.client.proxy
        self._socket.client.wss_uri = url
        connecting = asyncio.create_task(self._socket.client.connect())  # type: ignore[no-untyped-call]
        try:
            await asyncio.wait([connecting], timeout=PING_SECONDS)  # It keeps trying, and /readyz tells.
            yield
        finally:
            connecting.cancel()
            await self._socket.client.close()  # type: ignore[no-untyped-call]

    async def connected(self) -> bool:
        return self._socket is None or await self._socket.client.is_connected()

    async def _first_url(self, app_token: str) -> str:
        """Asked for here, because the SDK would retry a wrong token for ever without a word."""
        try:
            return str((await self._api.call("apps.connections.open", token=app_token))["url"])
        except (SlackRefused, SlackDown) as error:
            raise SetupError(
                f"Slack did not accept SLACK_APP_TOKEN ({error.code}). It needs the scope connections:write."
            ) from None

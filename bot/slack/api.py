"""Calls to Slack's Web API. A 429 is waited out, and a call that may have taken effect is never resent here."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, cast

import aiohttp
import structlog
from cachetools import TTLCache
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.queue.jobs import Later
from tools.network import Network

log = structlog.get_logger()

Json = dict[str, Any]

CALL_SECONDS = 10
RETRY_DELAYS = (0.2, 1)
SPACING_SECONDS = 3  # A channel takes about one post a second, and this leaves most of that to other people.
# Slack's own trouble, in which a call may or may not have worked; and a token that the operator can replace.
PASSING = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}


class SlackRefused(Exception):
    """Slack said no, and did nothing."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class SlackDown(Later):
    """No clear answer came. The call may have taken effect."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


@dataclass(frozen=True)
class SlackApi:
    client: AsyncWebClient
    guard: Callable[[], Awaitable[None]] | None = None
    """Awaited before every attempt, even after a 429. It raises if the work has passed to another worker."""
    asker: str | None = None
    """Whose turn the calls are for."""
    next_tries: TTLCache[tuple[str, str], float] = field(default_factory=lambda: TTLCache(10_000, 600))

    async def once(self, method: str, /, *, wait: bool = True, **arguments: Any) -> Json:
        """For a call that must not happen twice. With `wait` off, a 429 is a refusal."""
        while True:
            if self.guard:
                await self.guard()
            try:
                return cast(Json, (await self.raw(method, **arguments)).data)
            except SlackApiError as error:
                code, retry_after = _fault(error)
            except (aiohttp.ClientError, TimeoutError) as error:
                code, retry_after = "unreachable", None
                log.warning("slack_unreachable", method=method, error=error)
            log.info("slack_fault", method=method, code=code)
            if retry_after is None or not wait:
                raise SlackDown(code) if code in {"unreachable", *PASSING, *BAD_TOKEN} else SlackRefused(code)
            await asyncio.sleep(self._in_line(method, retry_after * random.uniform(1, 1.2)))

    def _in_line(self, method: str, wait: float) -> float:
        """One person's throttled calls come back one by one. All at once, they would crowd out everyone else's."""
        if self.asker:
            now = time.monotonic()
            wait = max(wait, self.next_tries.get((self.asker, method), now) - now)
            self.next_tries[self.asker, method] = now + wait + SPACING_SECONDS
        return wait

    async def call(self, method: str, /, **arguments: Any) -> Json:
        """For a read, or a write that does no harm twice."""
        for delay in RETRY_DELAYS:
            try:
                return await self.once(method, **arguments)
            except SlackDown:
                await asyncio.sleep(delay)
        return await self.once(method, **arguments)

    async def pages(self, method: str, field: str, /, *, most: int, **arguments: Any) -> list[Any]:
        rows: list[Any] = []
        cursor = None
        while len(rows) < most:
            page = await self.call(method, limit=200, cursor=cursor, **arguments)
            rows += page[field]
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                break
        return rows

    async def raw(self, method: str, /, **arguments: Any) -> AsyncSlackResponse:
        given = {name: value for name, value in arguments.items() if value is not None}
        if method.startswith(("chat.", "views.", "agents.", "assistant.")):
            return await self.client.api_call(method, json=given)
        return await self.client.api_call(method, params=given)  # Slack's read methods ignore a JSON body.


def _fault(error: SlackApiError) -> tuple[str, float | None]:
    response = error.response
    if not isinstance(response, AsyncSlackResponse) or response.status_code >= 500:
        return "service_unavailable", None
    code = response.data.get("error") if isinstance(response.data, dict) else None
    if response.status_code == 429 or code in ("ratelimited", "rate_limited"):
        return "ratelimited", float(response.headers.get("Retry-After", 1))
    return code or "service_unavailable", None


@asynccontextmanager
async def open_slack(token: str, url: str, network: Network) -> AsyncIterator[SlackApi]:
    connector = aiohttp.TCPConnector(limit=256, ssl=network.tls)
    async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(CALL_SECONDS)) as session:
        # The SDK's default handler resends any call after a dropped connection.
        client = AsyncWebClient(token, url, ssl=network.tls, session=session, retry_handlers=[])
        client.proxy = network.proxy_for(url)  # Left to itself, the SDK ignores NO_PROXY.
        yield SlackApi(client)

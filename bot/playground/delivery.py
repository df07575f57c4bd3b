"""Sends events and interactions to the app, with Slack's deadline for an ack and its retries."""

import asyncio
import hashlib
import hmac
import json
import random
import time
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import aiohttp

from bot.playground.blocks import Json
from bot.playground.sockets import Sockets

_EVENT_BODIES = ("event_callback", "app_rate_limited", "url_verification")


@dataclass(frozen=True)
class Outcome:
    acked: bool
    response: Json = field(default_factory=dict)
    reason: str = ""
    no_retry: bool = False


class Delivery:
    """Over Socket Mode, or as signed HTTP once `request_urls` holds an address."""

    def __init__(self, app_id: str) -> None:
        self.signing_secret = "playground-signing-secret"
        self.request_urls: list[str] = []
        self.retry_delays: Sequence[float] = (0, 60, 300)
        self.ack_seconds = 3.0
        self.sockets = Sockets(app_id)
        self._chance = random.Random(0)
        self._tasks: set[asyncio.Task[None]] = set()
        self._http: aiohttp.ClientSession | None = None

    async def attempt(self, body: Json, retry: int = 0, reason: str = "http_timeout") -> Outcome:
        send = self._post if self.request_urls else self._push
        try:
            async with asyncio.timeout(self.ack_seconds):
                return await send(body, retry, reason)
        except TimeoutError:
            return Outcome(False, reason="http_timeout")
        except aiohttp.ClientError:
            return Outcome(False, reason="connection_failed")

    async def publish(self, event: Json) -> None:
        """Return after the first attempt. Any retries go on in the background."""
        outcome = await self.attempt(event)
        if not outcome.acked:
            self.in_background(self._retry(event, outcome))

    def in_background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        self.sockets.refusing = True
        self.sockets.cut()
        while tasks := [task for task in self._tasks if not task.done()]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if self._http:
            await self._http.close()

    async def _retry(self, event: Json, outcome: Outcome) -> None:
        for retry, delay in enumerate(self.retry_delays, start=1):
            if outcome.acked or outcome.no_retry:
                return
            await asyncio.sleep(delay)
            outcome = await self.attempt(event, retry, outcome.reason)

    async def _push(self, body: Json, retry: int, reason: str) -> Outcome:
        envelope = {"type": "interactive", "payload": body, "accepts_response_payload": True}
        if body.get("type") in _EVENT_BODIES:
            envelope |= {"type": "events_api", "accepts_response_payload": False}
            envelope |= {"retry_attempt": retry, "retry_reason": reason if retry else ""}
        response = await self.sockets.send(envelope)
        return Outcome(False, reason="connection_failed") if response is None else Outcome(True, response)

    async def _post(self, body: Json, retry: int, reason: str) -> Outcome:
        data, content_type = json.dumps(body), "application/json"
        if body.get("type") not in _EVENT_BODIES:
            data, content_type = urlencode({"payload": data}), "application/x-www-form-urlencoded"
        headers = {"Content-Type": content_type, **self._signature(data)}
        if retry:
            headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": reason}
        if self._http is None:
            # Without keep-alive, an app that was restarted is not blamed for a stale connection.
            self._http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True))
        url = self._chance.choice(self.request_urls)
        async with self._http.post(url, data=data, headers=headers, allow_redirects=False) as reply:
            if not 200 <= reply.status < 300:
                return Outcome(False, {}, "http_error", reply.headers.get("X-Slack-No-Retry") == "1")
            is_json = reply.content_type == "application/json"
            return Outcome(True, (await reply.json() if is_json else None) or {})

    def _signature(self, data: str) -> dict[str, str]:
        timestamp = str(int(time.time()))  # The app checks it against the real clock, not the workspace's.
        digest = hmac.new(self.signing_secret.encode(), f"v0:{timestamp}:{data}".encode(), hashlib.sha256)
        return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest.hexdigest()}"}

"""The connection to a model provider: sends a request, retries briefly, and hands on the stream's events."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from itertools import count, takewhile
from typing import Any, Self
from urllib.parse import parse_qsl

import aiohttp
import httpx2
import openai
import structlog

from bot.agent.events import EventReader, encode, parse
from bot.agent.failures import classify
from bot.agent.model import ModelError
from bot.agent.transport import Transport
from tools.network import Network

OPENAI_URL = "https://api.openai.com/v1"
RETRY_PAUSES = (0.2, 0.6)
RETRY_WITHIN_SECONDS = 4.0
"""Someone is waiting, so no retry starts later than this: not after a timeout, nor a long Retry-After."""
LINGER_SECONDS = 0.25
EAGER_READS = 5
GATHER_SECONDS = 0.08
"""Once the first words are out, tokens gather between reads: waking for each costs more than reading it."""

_BROKEN = (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError)

log = structlog.get_logger()


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own would add whatever OPENAI_* variables name, for any provider: a Host, another key."""
        return {"Content-Type": "application/json", "User-Agent": self.user_agent}


class Endpoint:
    def __init__(self, base_url: str | None, api_key: str | None, network: Network, patience: float = 30) -> None:
        """`patience` is for how many seconds the server may send nothing."""
        self.url = base_url or OPENAI_URL
        root, _, query = self.url.partition("?")  # Azure's older URLs end in an api-version.
        self._client = _Client(
            base_url=root,
            default_query=dict(parse_qsl(query)),
            api_key=api_key or "none",  # Local servers need no key, but the SDK insists on one.
            max_retries=0,  # The SDK would retry a spent quota, and wait two minutes when told to.
            http_client=httpx2.AsyncClient(transport=Transport(self.url, network, patience), trust_env=False),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def stream(self, path: str, body: object, on_events: Callable[..., None]) -> bool:
        """Gives the events to `on_events` as they come, and says whether the last one came. Raises `ModelError`."""
        response = await self._open(path, encode(body))
        reader = EventReader()
        try:
            await _read(response, reader, on_events)
        except _BROKEN as error:
            if not reader.done:
                raise _logged(ModelError("unavailable"), cause=type(error).__name__) from None
        finally:
            await response.aclose()
        if not reader.started:
            # Whole JSON is a refusal, or a server that cannot stream. Anything else may be a passing fault.
            reply = parse(bytes(reader.preamble))
            raise _logged(classify(reply, 200) if reply else ModelError("unavailable"), cause="no_stream")
        return reader.done

    async def _open(self, path: str, content: bytes) -> httpx2.Response:
        deadline = time.monotonic() + RETRY_WITHIN_SECONDS
        pauses = list(RETRY_PAUSES)
        while True:
            try:
                # Bytes in and bytes out: the SDK's typed requests and chunks cost several times the CPU.
                return await self._client.post(path, content=content, cast_to=httpx2.Response, stream=True)
            except openai.APIStatusError as error:
                failure = _logged(classify(error.body, error.status_code), status=error.status_code)
                asked = _retry_after(error.response)
            except _BROKEN as error:
                failure = _logged(ModelError("unavailable"), cause=type(error.__cause__ or error).__name__)
                asked = 0.0
            if failure.kind != "unavailable" or not pauses:
                raise failure
            pause = max(asked, pauses.pop(0) * random.uniform(0.5, 1))
            if time.monotonic() + pause > deadline:
                raise failure
            await asyncio.sleep(pause)


async def _read(response: httpx2.Response, reader: EventReader, on_events: Callable[..., None]) -> None:
    def deliver(events: list[dict[str, Any]]) -> None:
        sound = list(takewhile(_is_sound, events))
        on_events(*sound)
        for failure in events[len(sound) :]:
            raise _logged(classify(failure.get("response") or failure, 500), cause="error_event")

    async with aclosing(response.aiter_bytes()) as pieces:
        reads = count(1)
        async for data in pieces:
            deliver(reader.feed(data))
            if reader.done:
                break
            if next(reads) > EAGER_READS:
                response.extensions["body"].gather(GATHER_SECONDS)
        deliver(reader.close())
        # Only a body read to its end frees the connection for reuse, but a server may never end it.
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS):
                async for _ in pieces:
                    pass


def _is_sound(event: dict[str, Any]) -> bool:
    return not event.get("error") and event.get("type") not in ("error", "response.failed")


def _retry_after(response: httpx2.Response) -> float:
    try:
        return float(response.headers.get("retry-after", 0))
    except ValueError:  # A date, which nobody sends to mean a second or two.
        return RETRY_WITHIN_SECONDS


def _logged(failure: ModelError, **facts: object) -> ModelError:
    log.warning("model_call_failed", kind=failure.kind, **facts)
    return failure

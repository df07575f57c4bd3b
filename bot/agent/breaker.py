"""Keeps people from waiting on a model that is down: calls fail at once until a probe gets through."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self

import structlog

from bot.agent import notes
from bot.agent.model import Completion, Message, Model, ModelError
from tools.toolbox import Schema

log = structlog.get_logger()

SLOW_SECONDS = 3
QUICK_FAILURES = 3  # One quick failure cost nobody a wait, and may be that request's alone.
PROBE_PAUSES = (0.5, 1, 2, 5, 10)
PROBE_SECONDS = 60


class Breaker:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._failures = 0
        self._outage: ModelError | None = None
        self._probing: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._probing:
            self._probing.cancel()

    async def complete(
        self, system: str, messages: Sequence[Message], tools: Sequence[Schema], on_text: Callable[[str], None]
    ) -> Completion:
        if self._outage:
            raise ModelError(self._outage.kind)
        started = time.monotonic()
        try:
            completion = await self._model.complete(system, messages, tools, on_text)
        except ModelError as error:
            # A text-only server fails any request with an image, and that is no outage.
            if error.kind in ("unavailable", "quota") and not any(message.images for message in messages):
                self._failures += 1
                if self._failures >= QUICK_FAILURES or time.monotonic() - started > SLOW_SECONDS:
                    self.trip(error)
            raise
        self._failures = 0
        return completion

    def trip(self, error: ModelError) -> None:
        if not self._outage:
            log.warning("model_down", code=error.kind)
            self._outage, self._probing = error, asyncio.create_task(self._probe())

    async def _probe(self) -> None:
        pauses = iter(PROBE_PAUSES)
        while self._outage:
            await asyncio.sleep(next(pauses, PROBE_PAUSES[-1]))
            with suppress(ModelError, TimeoutError):
                async with asyncio.timeout(PROBE_SECONDS):
                    await self._model.complete(notes.PROBE, [Message("user", notes.PROBE)], [], lambda _: None)
                self._outage, self._failures = None, 0
        log.info("model_back")

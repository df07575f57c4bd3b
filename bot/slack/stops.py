"""Slack's stop button. It bypasses the lanes, and reaches whichever worker has the turn."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from cachetools import TTLCache
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.slack.place import Place

CHANNEL = "deskhand:stops"
REMEMBERED_SECONDS = 600


class Stopped(Exception):
    """The asker pressed Stop."""


class Stops:
    """Only the asker's press counts."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._turns: dict[str, asyncio.Timeout] = {}
        self._heard: TTLCache[str, tuple[str, float]] = TTLCache(1000, REMEMBERED_SECONDS)

    async def press(self, place: Place, user: str, ts: str) -> None:
        await self._redis.set(f"deskhand:stop:{_turn(place, user)}", ts, ex=REMEMBERED_SECONDS)
        await self._redis.publish(CHANNEL, f"{_turn(place, user)} {ts}")

    async def pressed_since(self, place: Place, user: str, asked: str) -> bool:
        """For a rerun, which was not there to hear it."""
        return str(await self._redis.get(f"deskhand:stop:{_turn(place, user)}") or "") > asked

    @asynccontextmanager
    async def heeded(self, place: Place, user: str, asked: str, *, since: float) -> AsyncIterator[None]:
        """Cancels the block and raises `Stopped`, at a press made after the message `asked`.

        So does one heard `since` that monotonic time: the button shows while the question's files are still being read.
        """
        ts, heard_at = self._heard.get(_turn(place, user), ("", 0))
        if ts > asked and heard_at > since:
            raise Stopped
        name = f"{_turn(place, user)} {asked}"
        try:
            async with asyncio.timeout(None) as stop:
                self._turns[name] = stop
                yield
        except TimeoutError:
            if stop.expired():
                raise Stopped from None
            raise
        finally:
            self._turns.pop(name, None)

    async def listen(self) -> None:
        while True:
            with suppress(RedisError):
                async with self._redis.pubsub(ignore_subscribe_messages=True) as subscription:
                    await subscription.subscribe(CHANNEL)
                    while True:
                        if message := await subscription.get_message(timeout=5):
                            self._stop(message["data"])
            await asyncio.sleep(0.5)

    def _stop(self, pressed: str) -> None:
        turn, _, ts = pressed.partition(" ")
        self._heard[turn] = ts, time.monotonic()
        for name, stop in self._turns.items():
            if name.startswith(f"{turn} ") and name.partition(" ")[2] < ts and stop.when() is None:
                stop.reschedule(0)


def _turn(place: Place, user: str) -> str:
    return f"{place.channel}:{place.thread}:{user}"

"""The durable inbox: items wait in lanes, and one worker at a time takes a lane's items in order."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Protocol
from uuid import uuid4

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.queue.batch import INTERRUPTIONS, Batch, LeaseLost
from bot.queue.jobs import Jobs
from bot.store.agenda import Agenda
from bot.store.atomic import Command, Guarded

log = structlog.get_logger()

DRAIN = "drain"
LANES = "deskhand:lanes"
GIVEN_UP = "deskhand:given-up"
GIVEN_UP_SECONDS = 30 * 86400
SEEN_SECONDS = 26 * 3600  # Slack redelivers for up to a day.
BATCH_BYTES = 24_000
SUSPECT_STRIKES = 3
MOST_STRIKES = 7
MOST_INTERRUPTIONS = 10  # A lease apart.

_PUT = """
for i = 3, #KEYS do if redis.call('EXISTS', KEYS[i]) == 1 then return end end
for i = 3, #KEYS do redis.call('SET', KEYS[i], 1, 'EX', ARGV[5]) end
redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
redis.call('ZADD', KEYS[2], 'NX', ARGV[3], ARGV[4])
"""

# A drain's first take resumes any unfinished batch. Its later takes say that the batch before is done.
# A new batch is the first item, and those of its group straight after it.
_TAKE = """
local waiting, taken, agenda = unpack(KEYS)
local lane, epoch, first_take, batch_id, most_bytes = unpack(ARGV)
if first_take == '0' then
  if redis.call('HGET', taken, 'epoch') ~= epoch then return {} end
  redis.call('HDEL', taken, 'items')
end
if redis.call('HEXISTS', taken, 'items') == 0 then
  local items, bytes = {}, 0
  for _, item in ipairs(redis.call('ZRANGE', waiting, 0, 49)) do
    bytes = bytes + #item
    local joins = #items == 0 or (item:match('^%S+') == items[1]:match('^%S+') and bytes < tonumber(most_bytes))
    if not joins then break end
    items[#items + 1] = item
  end
  redis.call('DEL', taken)
  if #items == 0 then
    redis.call('ZREM', agenda, lane)
    return {}
  end
  redis.call('ZREMRANGEBYRANK', waiting, 0, #items - 1)
  redis.call('HSET', taken, 'id', batch_id, 'items', cjson.encode(items))
end
redis.call('HSET', taken, 'epoch', epoch)
redis.call('HINCRBY', taken, 'takes', 1)
return redis.call('HGETALL', taken)
"""


@dataclass(frozen=True)
class Item:
    lane: str
    ids: tuple[str, ...]
    """An item is dropped if any of these was stored before."""
    order: float
    group: str
    """Neighbours of one group are taken together. It has no spaces."""
    body: str

    def encoded(self) -> str:
        return f"{self.group} {time.time():.3f} {self.body}"


@dataclass(frozen=True)
class Backlog:
    depth: int
    age: float
    given_up: int


class Handler(Protocol):
    async def handle(self, batch: Batch) -> None: ...

    async def apologise(self, batch: Batch) -> None:
        """Tells whoever waits that the batch is given up. Raises an interruption while nobody can be told anything."""


class Inbox:
    def __init__(self, redis: Redis, jobs: Jobs, lease: float) -> None:
        self._redis = redis
        self._jobs = jobs
        self._lease = lease
        self._agenda = Agenda(redis, LANES, lease)
        self._fence = Guarded(redis, "epoch")
        self._same_batch = Guarded(redis, "id")
        self._quarantine = asyncio.Lock()
        self._put = redis.register_script(_PUT)
        self._take = redis.register_script(_TAKE)

    async def put(self, item: Item) -> None:
        """Stores the item unless it is a repeat. A repeat wakes the lane too: the first may not have."""
        keys = [waiting_key(item.lane), self._agenda.key, *(f"deskhand:seen:{id}" for id in item.ids)]
        await self._put(keys, [item.order, item.encoded(), self._agenda.soon(), item.lane, SEEN_SECONDS])
        await self.wake(item.lane)

    def putting(self, item: Item) -> list[Command]:
        """The writes that store an item, for a batch to make in one step with its own. Then `wake` the lane."""
        return [
            ("ZADD", waiting_key(item.lane), item.order, item.encoded()),
            ("ZADD", self._agenda.key, "NX", self._agenda.soon(), item.lane),
        ]

    async def wake(self, lane: str) -> None:
        await self._jobs.add(DRAIN, lane)

    async def wake_stalled(self) -> None:
        for lane in await self._agenda.due():
            await self._jobs.remind(DRAIN, lane)

    async def in_hand(self, lane: str) -> bool:
        return bool(await self._redis.hexists(taken_key(lane), "items"))

    async def drain(self, lane: str, handler: Handler) -> None:
        epoch, first = uuid4().hex, True
        while batch := await self._next(lane, epoch, first):
            first = False
            try:
                with structlog.contextvars.bound_contextvars(run=batch.id):
                    await self._work(batch, handler)
                if self._jobs.stopping and await self._redis.exists(waiting_key(lane)):
                    await batch.write(("HDEL", batch.key, "items"))
                    return await self.wake(lane)
            except LeaseLost:
                return None

    async def backlog(self) -> Backlog:
        pipe = self._redis.pipeline(transaction=False)
        for lane in await self._redis.zrange(self._agenda.key, 0, -1):
            pipe.zrange(waiting_key(str(lane)), 0, -1)
            pipe.hget(taken_key(str(lane)), "items")
        pipe.zcount(GIVEN_UP, time.time() - GIVEN_UP_SECONDS, "+inf")
        *lanes, given_up = await pipe.execute()
        items = [item for held in lanes if held for item in (json.loads(held) if isinstance(held, str) else held)]
        waits = [time.time() - float(item.split(" ", 2)[1]) for item in items]
        return Backlog(len(items), max(waits, default=0), given_up)

    async def _next(self, lane: str, epoch: str, first: bool) -> Batch | None:
        keys = [waiting_key(lane), taken_key(lane), self._agenda.key]
        flat = await self._take(keys, [lane, epoch, int(first), uuid4().hex[:12], BATCH_BYTES])
        if not (fields := dict(zip(flat[::2], flat[1::2], strict=True))):
            return None
        return Batch(
            id=fields["id"],
            bodies=[item.split(" ", 2)[2] for item in json.loads(fields["items"])],
            rerun=int(fields["takes"]) > 1,
            strikes=int(fields["takes"]) - 1 - int(fields.get("forgiven", 0)),
            interruptions=int(fields.get("interruptions", 0)),
            notes={name.removeprefix("note:"): v for name, v in fields.items() if name.startswith("note:")},
            key=taken_key(lane),
            epoch=epoch,
            fence=self._fence,
        )

    async def _work(self, batch: Batch, handler: Handler) -> None:
        """The items behind this batch must not wait for ever, so in the end it is given up."""
        try:
            async with self._apart(batch):
                await self._attempt(batch, handler)
        except INTERRUPTIONS:
            await self._interrupted(batch)
            raise
        except LeaseLost:
            # This worker was only slow or paused. But a batch that stalls every worker must strike out in the end.
            if batch.interruptions < MOST_INTERRUPTIONS:
                await self._interrupted(batch)
            raise

    async def _interrupted(self, batch: Batch) -> None:
        writes = [_forgiving(batch), ("HINCRBY", batch.key, "interruptions", 1)]
        await self._jobs.despite_restart(lambda: self._same_batch.write(batch.key, batch.id, writes))

    @asynccontextmanager
    async def _apart(self, batch: Batch) -> AsyncIterator[None]:
        """A crash strikes every batch on the worker. Suspects run one at a time, so only the guilty one strikes out."""
        if batch.strikes < SUSPECT_STRIKES:
            yield
            return
        await batch.write(_forgiving(batch))  # A crash while it waits is not its doing.
        await asyncio.sleep((batch.strikes - SUSPECT_STRIKES) * self._lease / 8)  # The least suspect go first.
        async with self._quarantine:
            await batch.write(_forgiving(batch, -1))
            yield

    async def _attempt(self, batch: Batch, handler: Handler) -> None:
        try:
            if batch.strikes > MOST_STRIKES:
                raise RuntimeError("this batch keeps killing its worker")
            await handler.handle(batch)
        except asyncio.CancelledError:  # A shutdown hands it back.
            with suppress(LeaseLost, RedisError):
                await batch.write(_forgiving(batch))
            raise
        except LeaseLost:
            raise
        except Exception as error:
            if isinstance(error, INTERRUPTIONS) and batch.interruptions < MOST_INTERRUPTIONS:
                raise
            await self._give_up(batch, handler, error)

    async def _give_up(self, batch: Batch, handler: Handler, error: Exception) -> None:
        """In an outage the apology is interrupted too, and the batch stays. If it gets through, there was none."""
        try:
            if batch.strikes <= MOST_STRIKES + 1:  # Beyond that, the apology kills too.
                await handler.apologise(batch)
        except (*INTERRUPTIONS, LeaseLost):
            raise
        except Exception as second:
            log.error("apology_failed", error=second)
        log.error("given_up", error=error)
        await batch.write(
            ("ZADD", GIVEN_UP, time.time(), f"{batch.id} {type(error).__name__}"),
            ("ZREMRANGEBYSCORE", GIVEN_UP, "-inf", time.time() - GIVEN_UP_SECONDS),
            ("EXPIRE", GIVEN_UP, GIVEN_UP_SECONDS),
        )


def _forgiving(batch: Batch, strikes: int = 1) -> Command:
    return ("HINCRBY", batch.key, "forgiven", strikes)


def waiting_key(lane: str) -> str:
    return f"deskhand:lane:{lane}:waiting"


def taken_key(lane: str) -> str:
    return f"deskhand:lane:{lane}:taken"

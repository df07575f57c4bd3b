"""The tickets that Deskhand created or acted on, and what their requesters already know of each."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from redis.asyncio import Redis

from tools.registry import Caller, ToolError
from tools.tickets.desk import Desk, Ticket

OPEN_SECONDS = 180 * 86400
CLOSED_SECONDS = 14 * 86400  # Long enough to hear of a reopening.
BUSY_SECONDS = 60


@dataclass(frozen=True)
class Watch:
    person: str
    status: str
    seen: frozenset[str]
    busy_until: float
    """The person's own write is on its way, and its effect must not be taken for news."""


class Watches:
    def __init__(self, redis: Redis, desk: Desk, system: str) -> None:
        self.prefix = f"deskhand:watch:{system}"
        self._redis = redis
        self._desk = desk

    async def start(self, ticket: Ticket, caller: Caller) -> None:
        """For a new ticket. It is looked at soon, in case staff were quicker than this."""
        if await self.get(ticket.id) is None:
            await self.note(ticket, person=caller.id, status=ticket.status)
            await self._redis.zadd(f"{self.prefix}:due", {ticket.id: time.time() + 10})

    async def resume(self, ticket: Ticket, person: str) -> None:
        """For an older ticket of theirs, or one that has passed to them: what it holds so far is no news."""
        watch = await self.get(ticket.id)
        if watch is None or (watch.person != person and len(ticket.owners) == 1):
            known = [comment.id for comment in await self._desk.comments(ticket)]
            await self.note(ticket, *known, person=person, status=ticket.status)

    @asynccontextmanager
    async def own_change(self, ticket: Ticket, caller: Caller, *, leaves_open: bool) -> AsyncIterator[None]:
        """A change of status during the block is no news, unless it went the other way: then it was staff's."""
        await self.resume(ticket, caller.id)
        await self.note(ticket, busy_until=time.time() + BUSY_SECONDS)
        try:
            yield
        except ToolError:
            await self.own_change_ended(ticket, caused_status=False)
            raise
        with suppress(Exception):  # The write is done, and nothing after it may make it look refused.
            now = await self._desk.ticket(ticket.id) or ticket
            await self.own_change_ended(now, caused_status=now.status != ticket.status and now.open == leaves_open)

    async def own_change_ended(self, ticket: Ticket, *, caused_status: bool) -> None:
        await self.note(ticket, busy_until=time.time(), **({"status": ticket.status} if caused_status else {}))

    async def note(self, ticket: Ticket, *seen: str, **fields: Any) -> None:
        key, seconds = f"{self.prefix}:ticket:{ticket.id}", OPEN_SECONDS if ticket.open else CLOSED_SECONDS
        pipe = self._redis.pipeline()
        pipe.hset(key, mapping={**fields, **{f"seen:{id}": 1 for id in seen}})  # type: ignore[dict-item]
        pipe.expire(key, seconds)
        pipe.zadd(f"{self.prefix}:all", {f"{ticket.id} {ticket.ref}": time.time() + seconds})
        pipe.zremrangebyscore(f"{self.prefix}:all", "-inf", time.time())
        pipe.expire(f"{self.prefix}:all", OPEN_SECONDS)
        await pipe.execute()

    async def get(self, id: str) -> Watch | None:
        held: dict[Any, Any] = await self._redis.hgetall(f"{self.prefix}:ticket:{id}")
        if "person" not in held:
            return None
        seen = frozenset(name.removeprefix("seen:") for name in held if name.startswith("seen:"))
        return Watch(held["person"], held["status"], seen, float(held.get("busy_until", 0)))

    async def all(self) -> dict[str, str]:
        """Each ticket's `ref`, by its id."""
        rows = await self._redis.zrangebyscore(f"{self.prefix}:all", time.time(), "+inf")
        return dict(str(row).split(" ", 1) for row in rows)

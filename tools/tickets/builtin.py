"""The built-in desk: tickets in Redis, for good."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from redis.asyncio import Redis

from tools.findings import Finding
from tools.registry import Caller
from tools.tickets.desk import LIST_LIMIT, Author, Changes, Comment, Moved, Ticket
from tools.tickets.numbering import Numbering

PREFIX = "deskhand:desk:"
STAFF = "staff"

# Every write: a new ticket if no number is given, then a comment, a change of state, or both. Once per key.
_WRITE = """
local prefix, key, number, now, fields, comment = unpack(ARGV)
local earlier = redis.call('HGET', prefix .. 'keys', key)
if earlier then return earlier end
if number == '' then number = tostring(1000 + redis.call('INCR', prefix .. 'count')) end
local ticket = prefix .. 'ticket:' .. number
redis.call('HSET', prefix .. 'keys', key, number)
redis.call('HSET', ticket, 'updated', now, unpack(cjson.decode(fields)))
redis.call('ZADD', prefix .. 'changes', redis.call('INCR', prefix .. 'writes'), number)
if comment ~= '' then redis.call('RPUSH', ticket .. ':comments', comment) end
local owner, status = unpack(redis.call('HMGET', ticket, 'owner', 'status'))
redis.call('ZADD', prefix .. 'all:' .. owner, now, number)
if status == 'closed' then
  redis.call('ZREM', prefix .. 'open:' .. owner, number)
else
  redis.call('ZADD', prefix .. 'open:' .. owner, now, number)
end
return number
"""


@dataclass(frozen=True)
class StaffView:
    ticket: Ticket
    requester: str
    assignee: str


class BuiltinDesk:
    needs_watch_list = False

    def __init__(self, redis: Redis) -> None:
        self.numbering = Numbering("IT-")
        self._redis = redis
        self._script = redis.register_script(_WRITE)

    async def account(self, caller: Caller) -> str:
        return caller.id

    async def tickets(self, account: str, include_closed: bool) -> list[Ticket]:
        index = f"{PREFIX}{'all' if include_closed else 'open'}:{account}"
        return await self._load(*map(str, await self._redis.zrevrange(index, 0, LIST_LIMIT - 1)))

    async def ticket(self, id: str) -> Ticket | None:
        return next(iter(await self._load(id.removeprefix("IT-"))), None)

    async def comments(self, ticket: Ticket) -> list[Comment]:
        stored = await self._redis.lrange(f"{PREFIX}ticket:{ticket.ref}:comments", 0, -1)
        return [Comment.model_validate_json(comment) for comment in stored]

    async def create(self, author: Author, title: str, description: str, key: str) -> Ticket:
        fields = {"owner": author.account, "requester": author.caller.name, "title": title, "status": "open"}
        (ticket,) = await self._load(await self._write("", author, key, description, **fields))
        return ticket

    async def comment(self, ticket: Ticket, author: Author, text: str, key: str) -> None:
        await self._write(ticket.ref, author, key, text)

    async def move(self, ticket: Ticket, author: Author, open: bool, key: str) -> Moved:
        await self._write(ticket.ref, author, key, status="open" if open else "closed")
        return "done"

    async def created(self, author: Author, key: str) -> Ticket | None:
        number = await self._redis.hget(f"{PREFIX}keys", key)
        return await self.ticket(str(number)) if number else None

    async def written(self, ticket: Ticket, key: str) -> bool:
        return bool(await self._redis.hexists(f"{PREFIX}keys", key))

    async def changes(self, cursor: str | None, watched: Mapping[str, str]) -> Changes:
        changed = await self.changed_after(int(cursor or 0), most=10_000)
        return Changes({id for id, _ in changed}, str(changed[-1][1]) if changed else cursor or "0")

    async def changed_after(self, write: int, most: int) -> list[tuple[str, int]]:
        """Tickets, each with the number of its latest write, oldest first."""
        rows: list[Any] = await self._redis.zrangebyscore(
            f"{PREFIX}changes", f"({write}", "+inf", 0, most, withscores=True
        )
        return [(self.numbering.id(number), int(latest)) for number, latest in rows]

    async def for_staff(self, id: str) -> StaffView | None:
        if (ticket := await self.ticket(id)) is None:
            return None
        requester, assignee = await self._redis.hmget(f"{PREFIX}ticket:{ticket.ref}", ["requester", "assignee"])
        return StaffView(ticket, str(requester), str(assignee or ""))

    async def write_as_staff(self, ticket: Ticket, caller: Caller, key: str, text: str, **fields: str) -> None:
        await self._write(ticket.ref, Author(caller, STAFF), key, text, **fields)

    async def check(self, known: Caller | None) -> list[Finding]:
        return [Finding("ok", f"Tickets in the built-in desk: {await self._redis.zcard(f'{PREFIX}changes'):,}.")]

    async def _write(self, number: str, author: Author, key: str, text: str = "", **fields: str) -> str:
        now = time.time()
        comment = (
            json.dumps(
                {"id": key, "author": author.caller.name, "text": text, "at": now, "own": author.account != STAFF}
            )
            if text
            else ""
        )
        flat = json.dumps([word for field in fields.items() for word in field])
        return str(await self._script([], [PREFIX, key, number, now, flat, comment]))

    async def _load(self, *numbers: str) -> list[Ticket]:
        pipe = self._redis.pipeline(transaction=False)
        for number in numbers:
            pipe.hgetall(f"{PREFIX}ticket:{number}")
        rows: list[dict[str, Any]] = await pipe.execute()
        return [
            Ticket(
                id=self.numbering.id(number),
                ref=number,
                title=row["title"],
                status=row["status"],
                open=row["status"] != "closed",
                updated=row["updated"],
                owners=frozenset([row["owner"]]),
            )
            for number, row in zip(numbers, rows, strict=True)
            if row
        ]

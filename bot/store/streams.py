"""The streams of records, whose ids are times: reading in pages, keeping to an age, and rewriting."""

import json
import time
from collections.abc import AsyncIterator, Callable, Mapping
from itertools import chain
from typing import cast

from redis.asyncio import Redis

from bot.store.atomic import Command

Fields = dict[str, str]
Page = dict[str, Fields]
"""Records by their ids, oldest first."""

PAGE = 1000
REWRITE_SECONDS = 600

# One call for a page: the client takes far longer over a command than Redis does.
_COPY = """
for _, record in ipairs(cjson.decode(ARGV[2])) do redis.call('XADD', KEYS[1], unpack(record)) end
redis.call('EXPIRE', KEYS[1], ARGV[1])
"""
# Records that were added during the rewrite join the copy, and it takes the stream's place.
_SWAP = """
local stream, copy = unpack(KEYS)
for _, record in ipairs(redis.call('XRANGE', stream, '(' .. ARGV[1], '+')) do
  if type(redis.pcall('XADD', copy, record[1], unpack(record[2]))) == 'table' then
    redis.call('XADD', copy, '*', unpack(record[2]))
  end
end
if redis.call('EXISTS', copy) == 0 then return redis.call('DEL', stream) end
redis.call('RENAME', copy, stream)
redis.call('PERSIST', stream)
"""


def appending(key: str, fields: Mapping[str, str], kept_days: int) -> Command:
    return ("XADD", key, "MINID", _id_at(days_ago(kept_days)), "*", *chain(*fields.items()))


async def trim(redis: Redis, key: str, kept_days: int) -> None:
    await redis.xtrim(key, minid=_id_at(days_ago(kept_days)), approximate=False)


async def pages(redis: Redis, key: str, since: float = 0, until: float | None = None) -> AsyncIterator[Page]:
    """From `since` up to, and not including, `until`."""
    start, end = str(_id_at(since)), "+" if until is None else str(max(0, _id_at(until) - 1))
    while rows := cast(list[tuple[str, Fields]], await redis.xrange(key, start, end, count=PAGE)):
        yield dict(rows)
        start = f"({rows[-1][0]}"


async def rewrite(redis: Redis, key: str, change: Callable[[Page], Page]) -> None:
    """While others append. A stream takes no record out of order, and XDEL leaves a record's bytes in place."""
    copy = f"deskhand:rewriting:{key}"
    async with redis.lock(f"{copy}:lock", timeout=REWRITE_SECONDS):
        held = {id: fields async for page in pages(redis, key) for id, fields in page.items()}
        records = sorted(change(held).items(), key=lambda record: tuple(map(int, record[0].split("-"))))
        await redis.delete(copy)
        for start in range(0, len(records), PAGE):
            rows = [[id, *chain(*fields.items())] for id, fields in records[start : start + PAGE]]
            await redis.register_script(_COPY)([copy], [REWRITE_SECONDS, json.dumps(rows)])
        await redis.register_script(_SWAP)([key, copy], [next(reversed(held), "0-0")])


def days_ago(days: float) -> float:
    return time.time() - days * 86400


def time_of(id: str) -> float:
    return int(id.partition("-")[0]) / 1000


def _id_at(moment: float) -> int:
    return max(0, int(moment * 1000))

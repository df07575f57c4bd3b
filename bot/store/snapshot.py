"""Reads what an export carries, in short steps, while Deskhand goes on writing.

The built-in desk and the waiting work come out as they stood at one moment: the last step reads, atomically, the
counters, the agendas and the tickets that changed during the earlier steps.
"""

from collections.abc import AsyncIterator, Sequence

from redis.asyncio import Redis

from bot.store import streams
from bot.store.archive import ENTRY, Entry, Records
from bot.store.keys import Kind, find, kind_of
from tools.tickets.builtin import PREFIX as DESK

KEYS_AT_ONCE = 1000

# Plain commands, since a DUMP cannot be restored on an older server, nor between Redis and Valkey.
_READ = """
local keys, desk, since = KEYS, ARGV[1], ARGV[2]
if since then
  for _, number in ipairs(redis.call('ZRANGEBYSCORE', desk .. 'changes', '(' .. since, '+inf')) do
    local ticket = 'ticket:' .. number
    local owner = redis.call('HGET', desk .. ticket, 'owner')
    for _, name in ipairs({ticket, ticket .. ':comments', 'all:' .. owner, 'open:' .. owner}) do
      keys[#keys + 1] = desk .. name
    end
  end
end
local function map(flat)
  local made = {}
  for i = 1, #flat, 2 do made[flat[i]] = flat[i + 1] end
  return made
end
local readers = {
  string = function(key) return redis.call('GET', key) end,
  list = function(key) return redis.call('LRANGE', key, 0, -1) end,
  set = function(key) local all = redis.call('SMEMBERS', key) table.sort(all) return all end,
  hash = function(key) return map(redis.call('HGETALL', key)) end,
  zset = function(key) return map(redis.call('ZRANGE', key, 0, -1, 'WITHSCORES')) end,
}
local clock, found = redis.call('TIME'), {}
for _, key in ipairs(keys) do
  local type, left, line = redis.call('TYPE', key).ok, redis.call('PTTL', key), ''
  if readers[type] then
    local expires = left >= 0 and string.format('%.0f', clock[1] * 1000 + clock[2] / 1000 + left) or nil
    line = cjson.encode({key = key, type = type, value = readers[type](key), expires = expires})
  end
  found[#found + 1] = {key, type, line}
end
return found
"""


async def snapshot(redis: Redis) -> AsyncIterator[Entry]:
    writes = str(await redis.get(f"{DESK}writes") or 0)
    whole_desk = {f"{DESK}{name}" for name in ("count", "writes", "keys", "changes")}
    desk: dict[str, str] = {}
    early = [key for key, kind in await _exported(redis) if not _read_last(kind) and key not in whole_desk]
    async for key, type, line in _read(redis, early):
        if key.startswith(DESK):
            desk[key] = line
        elif type == "stream":
            async for page in streams.pages(redis, key):
                yield Records(key=key, type="stream", value=page)
        elif line:
            yield ENTRY.validate_json(line)
    late = whole_desk | {key for key, kind in await _exported(redis) if _read_last(kind)}
    last = {key: line for key, _, line in await _step(redis, sorted(late), DESK, writes)}
    for line in filter(None, (desk | last).values()):
        yield ENTRY.validate_json(line)


async def entries_at(redis: Redis, keys: Sequence[str]) -> AsyncIterator[Entry]:
    """Those that exist, streams aside."""
    async for _, _, line in _read(redis, keys):
        if line:
            yield ENTRY.validate_json(line)


def _read_last(kind: Kind) -> bool:
    return kind.counter or kind.lasts == "until done"


async def _exported(redis: Redis) -> list[tuple[str, Kind]]:
    return [(key, kind) for key in sorted(await find(redis, "*")) if (kind := kind_of(key)).exported]


async def _read(redis: Redis, keys: Sequence[str]) -> AsyncIterator[list[str]]:
    for start in range(0, len(keys), KEYS_AT_ONCE):
        for row in await _step(redis, keys[start : start + KEYS_AT_ONCE]):
            yield row


async def _step(redis: Redis, keys: Sequence[str], *changed_since: str) -> list[list[str]]:
    return list(await redis.register_script(_READ)(keys, changed_since))

"""Writes an export's entries into Redis. Nothing there is replaced unasked, and no counter goes back."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from redis.asyncio import Redis

from bot.errors import SetupError
from bot.store import streams
from bot.store.archive import Entry, Records
from bot.store.keys import find, kind_of
from bot.store.snapshot import KEYS_AT_ONCE, entries_at
from tools.tickets.builtin import PREFIX as DESK

# Returns the keys that it would have had to replace, and was not allowed to.
_WRITE = """
local taken = {}
for i = 2, #ARGV do
  local entry = cjson.decode(ARGV[i])
  local key, type = entry.key, entry.type
  if ARGV[1] == 'keep' and redis.call('EXISTS', key) == 1 then
    taken[#taken + 1] = key
  elseif ARGV[1] == 'raise' then
    redis.call('SET', key, math.max(redis.call('GET', key) or 0, entry.value))
  else
    if ARGV[1] == 'replace' then redis.call('DEL', key) end
    if type == 'string' then
      redis.call('SET', key, entry.value)
    elseif type == 'hash' then
      for name, value in pairs(entry.value) do redis.call('HSET', key, name, value) end
    elseif type == 'zset' then
      for member, score in pairs(entry.value) do redis.call('ZADD', key, score, member) end
    else
      for _, item in ipairs(entry.value) do redis.call(type == 'set' and 'SADD' or 'RPUSH', key, item) end
    end
    if entry.expires then redis.call('PEXPIREAT', key, string.format('%.0f', entry.expires)) end
  end
end
return taken
"""
_LIST_AGAIN = """
local desk = ARGV[1]
for i = 2, #ARGV do
  local owner, status, updated = unpack(redis.call('HMGET', desk .. 'ticket:' .. ARGV[i], 'owner', 'status', 'updated'))
  redis.call('ZADD', desk .. 'changes', redis.call('INCR', desk .. 'writes'), ARGV[i])
  redis.call('ZADD', desk .. 'all:' .. owner, updated, ARGV[i])
  if status ~= 'closed' then redis.call('ZADD', desk .. 'open:' .. owner, updated, ARGV[i]) end
end
"""


async def restore(redis: Redis, entries: Sequence[Entry], overwrite: bool) -> int:
    """Returns how many keys it replaced. What is already the same is skipped, so a broken run can be repeated."""
    wanted: dict[str, Entry] = {entry.key: entry for entry in entries if entry.type != "stream"}
    counters = [wanted.pop(key) for key in list(wanted) if kind_of(key).counter]
    differing = set()
    async for there in entries_at(redis, list(wanted)):
        if there.value == wanted[there.key].value:
            del wanted[there.key]
        else:
            differing.add(there.key)
    if differing and not overwrite:
        raise _conflict(differing, "Nothing was changed.")

    await _write(redis, counters, "raise")
    await _merge_records(redis, entries)
    ordered = sorted(wanted.values(), key=lambda entry: _lists_work(entry) or entry.key == f"{DESK}changes")
    if overwrite:
        await _write(redis, [entry for entry in ordered if not _is_merged(entry)], "replace")
        await _write(redis, [entry for entry in ordered if _is_merged(entry)], "merge")
    elif taken := await _write(redis, ordered, "keep"):
        raise _conflict(taken, "It was written during the import, and was left. The rest is imported.")
    if f"{DESK}changes" in differing:
        await _keep_other_tickets(redis, {entry.key for entry in entries})
    return len(differing)


def _lists_work(entry: Entry) -> bool:
    """A running worker acts on such a list at once, so what it names must be written first."""
    return entry.type == "zset" and kind_of(entry.key).lasts == "until done"


def _is_merged(entry: Entry) -> bool:
    """Replacing it would lose work, writes or notes that the file does not know of."""
    return _lists_work(entry) or entry.key == f"{DESK}keys" or kind_of(entry.key).holds == "notes"


async def _write(redis: Redis, entries: Sequence[Entry], how: str) -> list[str]:
    write, taken = redis.register_script(_WRITE), []
    for start in range(0, len(entries), KEYS_AT_ONCE):
        lines = (entry.model_dump_json(exclude_none=True) for entry in entries[start : start + KEYS_AT_ONCE])
        taken += await write([], [how, *lines])
    return taken


async def _merge_records(redis: Redis, entries: Sequence[Entry]) -> None:
    """An audit trail is never replaced."""
    records: defaultdict[str, streams.Page] = defaultdict(dict)
    for entry in entries:
        if isinstance(entry, Records):
            records[entry.key] |= entry.value
    for key, imported in records.items():
        await streams.rewrite(redis, key, imported.__or__)


async def _keep_other_tickets(redis: Redis, imported: set[str]) -> None:
    """The desk's lists are now the file's, and the tickets that it does not hold are put back on them."""
    others = [key.removeprefix(DESK) for key in await find(redis, "desk:*") - imported]
    if stale := [DESK + name for name in others if name.startswith(("all:", "open:"))]:
        await redis.delete(*stale)
    numbers = [name.removeprefix("ticket:") for name in others if name.removeprefix("ticket:").isdigit()]
    await redis.register_script(_LIST_AGAIN)([], [DESK, *numbers])


def _conflict(keys: Collection[str], outcome: str) -> SetupError:
    kinds = ", ".join(holds for holds, _ in Counter(kind_of(key).holds for key in keys).most_common())
    return SetupError(
        f"Redis already holds data that differs from the file's, in {len(keys):,} of its keys: {kinds}. {outcome} "
        "Import into an empty Redis, or pass --overwrite to replace that data."
    )

"""Each person's notes in Redis, for good."""

from dataclasses import dataclass

from redis.asyncio import Redis

from tools.registry import ToolError

NOTES_KEPT = 200
WRITE_SECONDS = 30 * 86400  # As long as a card is kept.

# A write leaves the note's number under its idempotency key. Numbers are never used again, so a card cannot
# come to mean another note.
_ADD = """
local notes, count, write = unpack(KEYS)
local text, limit, seconds = unpack(ARGV)
local id = redis.call('GET', write)
if not id then
  if redis.call('HLEN', notes) >= tonumber(limit) then return false end
  id = redis.call('INCR', count)
  redis.call('HSET', notes, id, text)
  redis.call('SET', write, id, 'EX', seconds)
end
return {id, redis.call('HGET', notes, id)}
"""
_DELETE = """
local notes, write = unpack(KEYS)
local id, seconds = unpack(ARGV)
if redis.call('HDEL', notes, id) == 1 then redis.call('SET', write, id, 'EX', seconds) end
return redis.call('EXISTS', write)
"""


@dataclass(frozen=True)
class Note:
    id: int
    text: str


class Notebook:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._add = redis.register_script(_ADD)
        self._delete = redis.register_script(_DELETE)

    async def add(self, person_id: str, text: str, key: str) -> Note:
        """The note that `key` wrote, which on a second attempt keeps the first one's words."""
        keys = [_notes(person_id), _count(person_id), _write(person_id, key)]
        match await self._add(keys, [text, NOTES_KEPT, WRITE_SECONDS]):
            case [id, str(stored)]:
                return Note(int(id), stored)
            case None:
                raise ToolError("permission_denied", f"The employee has {NOTES_KEPT} notes. One must be deleted first.")
            case _:
                raise ToolError("not_found", "That note was saved earlier, and has since been deleted.")

    async def notes(self, person_id: str) -> list[Note]:
        """Newest first."""
        stored = await self._redis.hgetall(_notes(person_id))
        return sorted((Note(int(id), str(text)) for id, text in stored.items()), key=lambda note: -note.id)

    async def note(self, person_id: str, id: int) -> Note | None:
        text = await self._redis.hget(_notes(person_id), str(id))
        return Note(id, str(text)) if text else None

    async def delete(self, person_id: str, id: int, key: str) -> bool:
        """Whether `key` deleted it, now or before."""
        return bool(await self._delete([_notes(person_id), _write(person_id, key)], [id, WRITE_SECONDS]))

    async def written(self, person_id: str, key: str) -> bool:
        return bool(await self._redis.exists(_write(person_id, key)))

    async def forget(self, person_id: str) -> None:
        writes = [key async for key in self._redis.scan_iter(_write(person_id, "*"), count=1000)]
        await self._redis.delete(_notes(person_id), _count(person_id), *writes)


def _notes(person_id: str) -> str:
    return f"deskhand:notes:{person_id}"


def _count(person_id: str) -> str:
    return f"deskhand:notes:{person_id}:count"


def _write(person_id: str, key: str) -> str:
    return f"deskhand:note-write:{person_id}:{key}"

"""Writes from several modules made as one atomic step, and only while a guard still holds."""

from collections.abc import Iterable

from pydantic_core import to_json
from redis.asyncio import Redis

Command = tuple[str | int | float, ...]
"""A Redis write as data."""

_GUARDED = """
if (redis.call('HGET', KEYS[1], ARGV[1]) or '0') ~= ARGV[2] then return false end
for _, command in ipairs(cjson.decode(ARGV[3])) do redis.call(unpack(command)) end
return 1
"""


class Guarded:
    """The guard is one field of a hash. A missing field counts as 0."""

    def __init__(self, redis: Redis, field: str) -> None:
        self._script = redis.register_script(_GUARDED)
        self._field = field

    async def write(self, key: str, expected: str | int, commands: Iterable[Command]) -> bool:
        as_text = to_json([[str(word) for word in command] for command in commands])
        return bool(await self._script([key], [self._field, expected, as_text]))

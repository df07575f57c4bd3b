"""Ids with the time at which each needs attention. Written in the same step as the work, it outlives a crash."""

import time
from typing import cast

from redis.asyncio import Redis

_DUE = """
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, 200)
for _, id in ipairs(due) do redis.call('ZADD', KEYS[1], ARGV[2], id) end
return due
"""
_DONE = """
local due = redis.call('ZSCORE', KEYS[1], ARGV[1])
if tonumber(due) == tonumber(ARGV[2]) then redis.call('ZREM', KEYS[1], ARGV[1]) end
"""


class Agenda:
    def __init__(self, redis: Redis, key: str, patience: float) -> None:
        self.key = key
        self._patience = patience
        self._due = redis.register_script(_DUE)
        self._done = redis.register_script(_DONE)

    def soon(self) -> float:
        """When to look again at work that someone should be doing now."""
        return time.time() + self._patience

    async def due(self) -> list[str]:
        """Each id comes up again and again, until its owner takes it off."""
        return cast(list[str], await self._due([self.key], [time.time(), self.soon()]))

    async def done(self, id: str, due: float | None) -> None:
        """Takes it off, unless its time has changed from `due`, as read before the work: then there may be more."""
        if due is not None:
            await self._done([self.key], [id, repr(due)])

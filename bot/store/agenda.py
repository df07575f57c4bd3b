"""Ids with the time at which each needs attention. Written in the same step as the work, it outlives a crash."""

import time
from typing import cast

from redis.asyncio import Redis

_DUE = """
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, 200)
for _, id in ipairs(due) do redis.call('ZADD', KEYS[1], ARGV[2], id) end
return due
"""


class Agenda:
    def __init__(self, redis: Redis, key: str, patience: float) -> None:
        self.key = key
        self._patience = patience
        self._due = redis.register_script(_DUE)

    def soon(self) -> float:
        """When to look again at work that someone should be doing now."""
        return time.time() + self._patience

    async def due(self) -> list[str]:
        """Each id comes up again and again, until its owner takes it off."""
        return cast(list[str], await self._due([self.key], [time.time(), self.soon()]))

"""Slack's allowance for streaming. It is per workspace, so all workers draw on one count."""

import time
from typing import Literal
from uuid import uuid4

from redis.asyncio import Redis

SESSIONS_OFF = {"feature_disabled", "not_authorized", "not_agent_app", "missing_scope", "unknown_method"}
ASK_AGAIN_SECONDS = 600
APPENDS_PER_STREAM = 5  # Tier 4 against Tier 2.

_TAKE = """
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[1] - 60)
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then return false end
redis.call('ZADD', KEYS[1], ARGV[1], ARGV[3])
return redis.call('EXPIRE', KEYS[1], 60)
"""


class StreamBudget:
    def __init__(self, redis: Redis, streams_per_minute: int) -> None:
        self._per_minute = {"stream": streams_per_minute, "append": streams_per_minute * APPENDS_PER_STREAM}
        self._take = redis.register_script(_TAKE)
        self._sessions_off_until = 0.0

    @property
    def has_sessions(self) -> bool:
        """Whether Slack's agent features seem to be on. Where they are off, their calls are spared."""
        return time.monotonic() >= self._sessions_off_until

    def sessions_refused(self, code: str) -> None:
        if code in SESSIONS_OFF:
            self._sessions_off_until = time.monotonic() + ASK_AGAIN_SECONDS

    async def take(self, kind: Literal["stream", "append"]) -> bool:
        return bool(await self._take([f"deskhand:budget:{kind}"], [time.time(), self._per_minute[kind], uuid4().hex]))

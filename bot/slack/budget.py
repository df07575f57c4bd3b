"""Slack's allowance for streams and statuses. It is per workspace, so all workers draw on one count."""

import time
from typing import Literal
from uuid import uuid4

from redis.asyncio import Redis

SESSIONS_OFF = {"feature_disabled", "not_authorized", "not_agent_app", "missing_scope", "unknown_method"}
ASK_AGAIN_SECONDS = 600
APPENDS_PER_STREAM = 5  # Tier 4 against Tier 2.
STATUSES_PER_MINUTE = 15  # For turns with no stream: two calls each, of the 30 left in Tier 3.

Kind = Literal["stream", "append", "status"]

# Returns nothing if there was one to take, or else the time of the oldest that still counts.
_TAKE = """
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[1] - 60)
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then
  return redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2]
end
redis.call('ZADD', KEYS[1], ARGV[1], ARGV[3])
redis.call('EXPIRE', KEYS[1], 60)
"""


class StreamBudget:
    def __init__(self, redis: Redis, streams_per_minute: int) -> None:
        self._per_minute = {"stream": streams_per_minute, "append": streams_per_minute * APPENDS_PER_STREAM}
        self._per_minute["status"] = STATUSES_PER_MINUTE
        self._spent_until: dict[Kind, float] = {}
        self._take = redis.register_script(_TAKE)
        self._sessions_off_until = 0.0

    @property
    def has_sessions(self) -> bool:
        """Whether Slack's agent features seem to be on. Where they are off, their calls are spared."""
        return time.monotonic() >= self._sessions_off_until

    def sessions_refused(self, code: str) -> None:
        if code in SESSIONS_OFF:
            self._sessions_off_until = time.monotonic() + ASK_AGAIN_SECONDS

    async def take(self, kind: Kind) -> bool:
        now, limit = time.time(), self._per_minute[kind]
        if not limit or now < self._spent_until.get(kind, 0):
            return False
        if oldest := await self._take([f"deskhand:budget:{kind}"], [now, limit, uuid4().hex]):
            self._spent_until[kind] = float(oldest) + 60
        return not oldest

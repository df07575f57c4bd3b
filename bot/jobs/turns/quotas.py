"""How much each person may ask: messages a minute, and model tokens a day."""

from datetime import UTC, datetime
from typing import Literal

from redis.asyncio import Redis

# A set of message times, so that a rerun or a move to the DM does not count a message again.
_CHECK = """
local before = redis.call('SCARD', KEYS[1])
local fresh = redis.call('SADD', KEYS[1], unpack(ARGV))
redis.call('EXPIRE', KEYS[1], 600)
return {fresh > 0 and before or 0, redis.call('GET', KEYS[2]) or 0}
"""


class Quotas:
    def __init__(self, redis: Redis, messages_per_minute: int, daily_tokens: int) -> None:
        self.messages_per_minute = messages_per_minute
        self._daily_tokens = daily_tokens
        self._redis = redis
        self._check = redis.register_script(_CHECK)

    async def exceeded(self, person: str, times: list[str]) -> Literal["too_fast", "out_of_tokens"] | None:
        """Messages count in the minute when they were sent, so a backlog after an outage is no flood."""
        minute = f"deskhand:person:{person}:messages:{int(float(times[0]) // 60)}"
        earlier, tokens = await self._check([minute, _tokens(person)], times)
        if earlier >= self.messages_per_minute:
            return "too_fast"
        return "out_of_tokens" if int(tokens) >= self._daily_tokens else None

    async def spend(self, person: str, tokens: int) -> None:
        pipe = self._redis.pipeline()
        pipe.incrby(_tokens(person), tokens)
        pipe.expire(_tokens(person), 86400)
        await pipe.execute()


def _tokens(person: str) -> str:
    return f"deskhand:person:{person}:tokens:{datetime.now(UTC):%F}"

"""How much may be asked: each person's messages a minute, and their and the workspace's model tokens a day."""

from datetime import UTC, datetime
from typing import Literal

from redis.asyncio import Redis

# A set of message times, so that a rerun or a move to the DM does not count a message again.
_CHECK = """
local before = redis.call('SCARD', KEYS[1])
local fresh = #ARGV > 0 and redis.call('SADD', KEYS[1], unpack(ARGV)) > 0
redis.call('EXPIRE', KEYS[1], 600)
return {fresh and before or 0, redis.call('GET', KEYS[2]) or 0, redis.call('GET', KEYS[3]) or 0}
"""
_SPEND = "for _, key in ipairs(KEYS) do redis.call('INCRBY', key, ARGV[1]) redis.call('EXPIRE', key, 86400) end"

Limit = Literal["too_fast", "own_tokens", "all_tokens"]


class Quotas:
    def __init__(self, redis: Redis, messages_per_minute: int, tokens_each: int, tokens_in_all: int) -> None:
        self.messages_per_minute = messages_per_minute
        self._tokens_each = tokens_each
        self._tokens_in_all = tokens_in_all
        self._check = redis.register_script(_CHECK)
        self._spend = redis.register_script(_SPEND)

    async def exceeded(self, person: str, times: list[str]) -> Limit | None:
        """Messages count in the minute when they were sent, so a backlog after an outage is no flood."""
        minute = f"deskhand:person:{person}:messages:{int(float(times[0]) // 60) if times else 0}"
        earlier, own, in_all = await self._check([minute, *_token_keys(person)], times)
        if earlier >= self.messages_per_minute:
            return "too_fast"
        if int(in_all) >= self._tokens_in_all:
            return "all_tokens"
        return "own_tokens" if int(own) >= self._tokens_each else None

    async def spend(self, person: str, tokens: int) -> None:
        if tokens:
            await self._spend(_token_keys(person), [tokens])


def _token_keys(person: str) -> list[str]:
    today = f"{datetime.now(UTC):%F}"
    return [f"deskhand:person:{person}:tokens:{today}", f"deskhand:budget:tokens:{today}"]

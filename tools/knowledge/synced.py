"""A remote source as every worker sees it: one of them reads it, and leaves a copy in Redis for all."""

import asyncio
import hashlib
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence

from pydantic import TypeAdapter
from redis.asyncio import Redis

from tools.findings import Finding
from tools.knowledge.source import Article, Skipped, Source, SourceError

KEEP_DAYS = 7
"""A copy that no sync has confirmed for this long is dropped: who may read it is no longer known."""
RETRY_SECONDS = 120

Items = Sequence[Article | Skipped]

# A slow sync must not bring back what one that began later has seen restricted.
_STORE = """
if tonumber(redis.call('HGET', KEYS[1], 'began') or 0) > tonumber(ARGV[1]) then return end
if redis.call('HGET', KEYS[1], 'version') ~= ARGV[2] then
  redis.call('HSET', KEYS[1], 'version', ARGV[2], 'items', ARGV[3])
end
redis.call('HSET', KEYS[1], 'began', ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[4])
"""


class NotSynced(SourceError):
    """There is no copy, so nothing of the source may be served."""


class Synced:
    remote = False

    def __init__(self, source: Source, redis: Redis, seconds: float) -> None:
        self.name = source.name
        self._source = source
        self._redis = redis
        self._seconds = seconds
        self._store = redis.register_script(_STORE)
        self._key = f"deskhand:kb:source:{_digest(source.name)}"
        self._attempt_key = f"{self._key}:attempt"
        """Lasts until the next sync is due, and holds the fault of the last one, if any."""
        self._version: str | None = None
        self._items: Items = []

    async def read(self) -> Items:
        if self._version is None or await self._redis.hget(self._key, "version") != self._version:
            version, packed = await self._redis.hmget(self._key, ["version", "items"])
            if not packed:
                raise NotSynced(f"The {self.name} has not been synced in the last {KEEP_DAYS} days.")
            self._items, self._version = await asyncio.to_thread(_unpack, str(packed)), str(version)
        return self._items

    async def check(self) -> list[Finding]:
        findings = await self._source.check()
        if fault := await self._redis.get(self._attempt_key):
            findings.append(Finding("warning", f"The last sync failed. {fault!s}", "Try `deskhand kb sync`."))
        return findings

    async def is_due(self) -> bool:
        return not await self._redis.exists(self._attempt_key)

    async def sync(self) -> None:
        """Replace the copy, whole or not at all. Raises what the source raises."""
        seconds, micros = await self._redis.time()
        try:
            packed = await asyncio.to_thread(_pack, await self._source.read())
        except Exception as error:
            await self._rest(min(self._seconds, RETRY_SECONDS), cause_of(error, self.name))
            raise
        await self._store([self._key], [seconds * 10**6 + micros, _digest(packed), packed, KEEP_DAYS * 86400])
        await self._rest(self._seconds, "")

    async def _rest(self, seconds: float, fault: str) -> None:
        await self._redis.set(self._attempt_key, fault, px=max(1, round(seconds * 1000)))


def cause_of(error: Exception, name: str) -> str:
    """Only our own errors are sure to hold no content or secret."""
    return str(error) if isinstance(error, SourceError) else f"The {name} could not be read ({type(error).__name__})."


def _pack(items: Items) -> str:
    return b64encode(zlib.compress(TypeAdapter(list[Article | Skipped]).dump_json(list(items)), 1)).decode()


def _unpack(packed: str) -> Items:
    return TypeAdapter(list[Article | Skipped]).validate_json(zlib.decompress(b64decode(packed)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]

"""Vectors kept in Redis by model and content, so that each is computed once among all workers."""

import asyncio
import hashlib
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable, Sequence

import numpy as np
from redis.asyncio import Redis

from tools.knowledge.embeddings.embedder import EmbeddingError, Floats

Progress = Callable[[int, int], None]
"""Told how many texts have their vectors, and of how many."""

KEEP_SECONDS = 30 * 86400
READ_AT_ONCE = 256
BATCH = 16
CLAIM_SECONDS = 30
WAIT_SECONDS = 0.2
CHANGED = "its vectors have changed in length: give the new model a new name"

# A lifetime is renewed only once a day, as each renewal is written to disk.
_READ = """
local found = redis.call('MGET', unpack(KEYS))
for at, key in ipairs(KEYS) do
  if found[at] and redis.call('TTL', key) < ARGV[1] - 86400 then redis.call('EXPIRE', key, ARGV[1]) end
end
return found
"""


class VectorCache:
    def __init__(self, redis: Redis, identity: str, embed: Callable[[Sequence[str]], Awaitable[Floats]]) -> None:
        self._redis = redis
        self._read = redis.register_script(_READ)
        self._prefix = f"deskhand:kb:vector:{_digest(identity)[:12]}"
        self._embed = embed

    async def vectors(self, texts: Sequence[str], progress: Progress | None = None) -> Floats:
        """A row for each text. Batches that another worker has claimed are left to it, and collected afterwards."""
        rows = _Rows(len(texts), progress)
        missing = await self._collect(texts, range(len(texts)), rows)
        while missing:
            # By position, so that workers who found different texts missing still claim the same batches.
            for batch in np.split(missing, np.flatnonzero(np.diff(np.array(missing) // BATCH)) + 1):
                await self._compute(texts, batch.tolist(), rows)
            if missing := await self._collect(texts, [at for at in missing if at not in rows.present], rows):
                await asyncio.sleep(WAIT_SECONDS)
        return rows.matrix

    async def _collect(self, texts: Sequence[str], wanted: Sequence[int], rows: "_Rows") -> list[int]:
        """Takes what Redis has, and returns the rest."""
        for start in range(0, len(wanted), READ_AT_ONCE):
            some = wanted[start : start + READ_AT_ONCE]
            found = await self._read([self._key(texts[at]) for at in some], [KEEP_SECONDS])
            for at, stored in zip(some, found, strict=True):
                if stored:
                    rows.put(at, stored)
        return [at for at in wanted if at not in rows.present]

    async def _compute(self, texts: Sequence[str], batch: list[int], rows: "_Rows") -> None:
        first = batch[0] // BATCH * BATCH
        claim = f"{self._key(''.join(texts[first : first + BATCH]))}:claim"
        if not await self._redis.set(claim, 1, nx=True, ex=CLAIM_SECONDS):
            return
        try:
            if batch := await self._collect(texts, batch, rows):
                vectors = await self._embed([texts[at] for at in batch])
                async with self._redis.pipeline() as writes:
                    for at, vector in zip(batch, vectors, strict=True):
                        stored = b64encode(vector.astype("<f2").tobytes()).decode()  # The client decodes all as text.
                        rows.put(at, stored)
                        writes.set(self._key(texts[at]), stored, ex=KEEP_SECONDS)
                    await writes.execute()
        finally:
            await self._redis.delete(claim)

    def _key(self, text: str) -> str:
        return f"{self._prefix}:{_digest(text)}"


class _Rows:
    """A matrix that is being filled. Its width is known only from the first vector."""

    def __init__(self, count: int, progress: Progress | None) -> None:
        self.matrix = np.zeros((count, 0), np.float32)
        self.present: set[int] = set()
        self._progress = progress

    def put(self, at: int, stored: str) -> None:
        vector = np.frombuffer(b64decode(stored), "<f2")
        if not self.present:
            self.matrix = np.zeros((len(self.matrix), len(vector)), np.float32)
        if len(vector) != self.matrix.shape[1]:
            raise EmbeddingError(CHANGED)
        self.matrix[at] = vector
        self.present.add(at)
        if self._progress:
            self._progress(len(self.present), len(self.matrix))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]

"""The half of search that goes by meaning: a model, once it can be had, and the articles' vectors."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from redis.asyncio import Redis

from tools.knowledge.embeddings.cache import CHANGED, Progress, VectorCache
from tools.knowledge.embeddings.calibration import SENTENCES, Calibration, calibrate
from tools.knowledge.embeddings.embedder import Embedder, EmbeddingError, Floats
from tools.knowledge.index import Index
from tools.knowledge.sections import windows
from tools.knowledge.source import Article

QUESTION_SIZE = 1000
LABEL_SIZE = 200


class Windows:
    """The texts to embed for an index: each section in short stretches, under its title and headings."""

    def __init__(self, index: Index) -> None:
        self.texts: list[str] = []
        starts = []
        for article, sections in zip(index.articles, index.sections, strict=True):
            for section in sections:
                label = "\n".join(dict.fromkeys((article.title, *section.headings)))[:LABEL_SIZE]
                starts.append(len(self.texts))
                self.texts += (f"{label}\n{window}" for window in windows(section.text))
        self.starts = np.array(starts, np.intp)


class Vectors:
    """Those of one index. They go on serving the unchanged articles of later ones, until these have their own."""

    def __init__(self, index: Index, windows: Windows, matrix: Floats, calibration: Calibration) -> None:
        self.calibration = calibration
        self.first_section: dict[Article, int] = dict(zip(index.articles, index.starts.tolist(), strict=False))
        self._starts = windows.starts
        self._counts = np.diff(windows.starts, append=len(matrix)).astype(np.float32)
        self._matrix = matrix

    def closeness(self, question: Floats) -> Floats:
        """One figure for each section: halfway between its closest window and its average one."""
        cosines = np.vecdot(self._matrix, question)  # With `@`, BLAS would wake a spinning thread on every core.
        best, total = np.maximum.reduceat(cosines, self._starts), np.add.reduceat(cosines, self._starts)
        return self.calibration.closeness(((best + total / self._counts) / 2).astype(np.float32))


@dataclass(frozen=True)
class Meaning:
    embedder: Embedder
    cache: VectorCache
    calibration: Calibration
    width: int

    @classmethod
    async def of(cls, embedder: Embedder, redis: Redis) -> Self:
        cache = VectorCache(redis, embedder.identity, embedder.passages)
        trial = await cache.vectors(SENTENCES)
        return cls(embedder, cache, calibrate(trial), trial.shape[1])

    async def of_questions(self, texts: Sequence[str]) -> Floats:
        if not texts:
            return np.zeros((0, self.width), np.float32)
        # Endpoints refuse an empty text, and tokenizers half of a surrogate pair, which JSON can carry.
        fit = [text[:QUESTION_SIZE].encode(errors="replace").decode() or " " for text in texts]
        return self._checked(await self.embedder.questions(fit))

    async def of_articles(self, index: Index, progress: Progress | None) -> Vectors:
        windows = await asyncio.to_thread(Windows, index)
        matrix = self._checked(await self.cache.vectors(windows.texts, progress))
        return Vectors(index, windows, matrix, self.calibration)

    def _checked(self, matrix: Floats) -> Floats:
        if matrix.shape[1] != self.width:
            raise EmbeddingError(CHANGED)
        return matrix

"""The company's knowledge: reads every source, and searches the latest index of them off the event loop."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from tools.knowledge.embeddings.cache import Progress
from tools.knowledge.embeddings.embedder import EmbeddingError, Floats
from tools.knowledge.index import Index
from tools.knowledge.language import is_small_talk
from tools.knowledge.meaning import Meaning, Vectors
from tools.knowledge.ranking import Passage, Ranking
from tools.knowledge.source import Article, Skipped, Source
from tools.knowledge.synced import NotSynced
from tools.registry import ToolError

__all__ = ["Knowledge", "Passage", "Reading"]


@dataclass(frozen=True)
class Reading:
    """What a source gave when it was last read whole, and the error if it has failed since."""

    name: str
    items: Sequence[Article | Skipped] | None = None
    error: Exception | None = None

    @property
    def articles(self) -> list[Article]:
        return [item for item in self.items or () if isinstance(item, Article)]

    @property
    def skipped(self) -> list[Skipped]:
        return [item for item in self.items or () if isinstance(item, Skipped)]


async def read(source: Source, before: Reading | None = None) -> Reading:
    try:
        return Reading(source.name, list(await source.read()))
    except NotSynced as error:
        return Reading(source.name, None, error)
    except Exception as error:  # One source's trouble must not hold up the deletions of another.
        return Reading(source.name, before.items if before else None, error)


class Knowledge:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.readings = [Reading(source.name) for source in sources]
        self.embedding_fault: EmbeddingError | None = None
        self._sources = sources
        self._ranking = None if sources else Ranking(Index([]), None)
        self._meaning: Meaning | None = None
        self._vectors: Vectors | None = None
        self._first_load_ended = asyncio.Event()

    @property
    def ready(self) -> bool:
        return self._ranking is not None

    async def load(self) -> bool:
        """Read every source, and say whether anything changed. Searches use the previous index meanwhile."""
        try:
            readings = [await read(*pair) for pair in zip(self._sources, self.readings, strict=True)]
            changed = [each.items for each in readings] != [each.items for each in self.readings]
            if changed:
                articles = [article for reading in readings for article in reading.articles]
                index = await asyncio.to_thread(Index, articles, self._ranking.index if self._ranking else None)
                self._ranking = Ranking(index, self._vectors)
            self.readings = readings
            return changed
        finally:
            self._first_load_ended.set()

    async def embed(self, meaning: Meaning, progress: Progress | None = None) -> None:
        """Give the articles their vectors. Searches and loads go on meanwhile. Raises `EmbeddingError`."""
        self._meaning = meaning
        if self._ranking and self._ranking.index.articles:
            self._vectors = await meaning.of_articles(self._ranking.index, progress)
            self._ranking = Ranking(self._ranking.index, self._vectors)

    async def search(self, query: str, top_k: int) -> list[Passage]:
        """Best first, one per article. Waits for the first load."""
        passages = await self._search(query, top_k, choosy=False)
        if not self.ready:
            raise ToolError("tool_failed", "The articles could not be loaded.")
        return passages

    async def relevant(self, question: str, top_k: int, *, thorough: bool = False) -> list[Passage]:
        """Those results that may well answer it: none for small talk, or if the articles could not be loaded.

        Embedding is the dearest step of a turn, so it is left out when keywords single out an article. That finds the
        same answers, but is more often `confident` where there is none. `thorough` always embeds.
        """
        if is_small_talk(question):
            return []
        if not thorough and self._ranking and self._ranking.vectors:
            by_words = await asyncio.to_thread(self._ranking.search, question, None, 2, choosy=True)
            if len(by_words) == 1 and by_words[0].confident:
                return by_words
        return await self._search(question, top_k, choosy=True)

    async def vectors(self, texts: Sequence[str]) -> Floats | None:
        """A unit vector for each short text. None while there is no model, or it fails."""
        with suppress(EmbeddingError):
            return await self._meaning.of_questions(texts) if self._meaning else None
        return None

    async def _search(self, question: str, top_k: int, *, choosy: bool) -> list[Passage]:
        if not self.ready:
            await self._first_load_ended.wait()
        if not (self._ranking and self._ranking.index.articles and question.strip()):
            return []
        vectors = await self.vectors([question]) if self._ranking.vectors else None
        vector = None if vectors is None else vectors[0]
        return await asyncio.to_thread(self._ranking.search, question, vector, top_k, choosy=choosy)

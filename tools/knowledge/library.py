"""The company's knowledge: reads every source, and searches the latest index of them off the event loop."""

import asyncio
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tools.knowledge.index import Index, Passage
from tools.knowledge.source import Article, Skipped, Source
from tools.registry import ToolError

__all__ = ["Knowledge", "Passage"]


class Knowledge:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.skipped: list[Skipped] = []
        self._sources = sources
        self._index = None if sources else Index([])
        self._first_load_ended = asyncio.Event()

    @property
    def ready(self) -> bool:
        return self._index is not None

    async def load(self) -> None:
        """Read every source afresh. Searches use the previous index meanwhile, and keep it if this fails."""
        try:
            found = [item for source in self._sources for item in await source.read()]
            self._index = await asyncio.to_thread(Index, [item for item in found if isinstance(item, Article)])
            self.skipped = [item for item in found if isinstance(item, Skipped)]
        finally:
            self._first_load_ended.set()

    async def search(self, query: str, top_k: int) -> list[Passage]:
        """Best first, one per article. Waits for the first load."""
        if not self.ready:
            await self._first_load_ended.wait()
        if self._index is None:
            raise ToolError("tool_failed", "The articles could not be loaded.")
        return await asyncio.to_thread(self._index.search, query, top_k)

    async def relevant(self, question: str, top_k: int) -> list[Passage]:
        return await self.search(question, top_k)

    async def vectors(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        return None

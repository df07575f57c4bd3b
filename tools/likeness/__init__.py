"""Judges whether a message is about an open incident, and which questions ask much the same thing."""

import asyncio
from collections.abc import Sequence

import numpy as np

from tools.knowledge.library import Knowledge
from tools.likeness.closeness import RecentVectors
from tools.likeness.grouping import Crowd, gather
from tools.likeness.matching import best_match

__all__ = ["Crowd", "Likeness"]


class Likeness:
    def __init__(self, knowledge: Knowledge) -> None:
        self._vectors = RecentVectors(knowledge)

    async def incident_for(self, question: str, incidents: Sequence[tuple[str, str]]) -> int | None:
        """The index of the incident, given as its title and latest message, that the question is about."""
        if not incidents:
            return None
        closeness = await self._vectors.closeness([question, *(title for title, _ in incidents)])
        to_titles = np.nan_to_num(closeness.to(0)[1:]) if closeness else np.zeros(len(incidents))
        return await asyncio.to_thread(best_match, question, incidents, to_titles.tolist())

    async def crowds(self, questions: Sequence[tuple[str, str]], least: int) -> list[Crowd]:
        """Groups of (person, text) from at least `least` different people, biggest first."""
        if len({person for person, _ in questions}) < max(least, 1):
            return []
        closeness = await self._vectors.closeness([text for _, text in questions])
        return await asyncio.to_thread(gather, questions, least, closeness)

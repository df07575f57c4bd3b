"""Ranks articles for a question by their best section."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tools.knowledge.keywords import KeywordIndex
from tools.knowledge.sections import excerpt, split
from tools.knowledge.source import Article


@dataclass(frozen=True)
class Passage:
    title: str
    source: str
    score: float
    """Comparable only with the other scores of the same search."""
    text: str
    confident: bool = False


class Index:
    """Never changes once built, so any number of threads may search it."""

    def __init__(self, articles: Sequence[Article]) -> None:
        self._articles = [(article, parts) for article in articles if (parts := split(article.text))]
        # Every section has one row of scores. These are the rows at which articles start.
        self._starts = np.cumsum([0, *(len(sections) for _, sections in self._articles)])
        self._keywords = KeywordIndex(
            "\n".join((article.title, *section.headings, section.text))
            for article, sections in self._articles
            for section in sections
        )

    def search(self, query: str, top_k: int) -> list[Passage]:
        scores = self._keywords.scores(query)
        best = np.maximum.reduceat(scores, self._starts[:-1])
        passages = []
        for at in np.argsort(-best, kind="stable")[:top_k]:
            if best[at] > 0:
                article, sections = self._articles[at]
                text = excerpt(sections, int(scores[self._starts[at] : self._starts[at + 1]].argmax()))
                passages.append(Passage(article.title, article.source, round(float(best[at]), 4), text))
        return passages

"""Ranks articles by keywords and meaning together, and judges whether they are worth showing."""

from dataclasses import dataclass

import numpy as np

from tools.knowledge.embeddings.embedder import Floats
from tools.knowledge.index import Index
from tools.knowledge.keywords import terms
from tools.knowledge.language import is_latin
from tools.knowledge.meaning import Vectors
from tools.knowledge.sections import excerpt

MEANING_WEIGHT = 0.75
FOREIGN_WEIGHT = 0.1
"""For a question in a script that the model cannot read."""
LEAST_EMBEDDED = 0.8
"""The share of articles that must have vectors. The best of a few would outrank better ones that have none."""
TAIL = 0.6
"""Of the best score. Below it, a result seldom earns its place in a prompt."""

# Closeness runs from 0 to 1. Strength is explained in `KeywordIndex.strength`.
RELATED_CLOSENESS = 0.1
PLAUSIBLE_CLOSENESS, PLAUSIBLE_STRENGTH = 0.22, 0.35
PLAUSIBLE_STRENGTH_ALONE = 0.15
CONFIDENT_CLOSENESS, CONFIDENT_STRENGTH = 0.5, 0.6


@dataclass(frozen=True)
class Passage:
    title: str
    source: str
    score: float
    """Comparable only with the other scores of the same search."""
    text: str
    confident: bool = False
    """Whether it matches well enough to offer to someone who did not ask the bot."""

    def shown(self) -> dict[str, str | float]:
        return {"title": self.title, "source": self.source, "score": self.score, "text": self.text}


@dataclass(frozen=True)
class Evidence:
    """How well an article matches in itself, whatever the others do."""

    strength: float
    in_title: bool
    closeness: float | None
    """None without a model that reads the question."""

    @property
    def related(self) -> bool:
        return self.strength > 0 or (self.closeness or 0) >= RELATED_CLOSENESS

    @property
    def plausible(self) -> bool:
        if self.closeness is None:
            # Among a few articles on one subject its name is a common word, and weak. Hence the title.
            return self.in_title or self.strength >= PLAUSIBLE_STRENGTH_ALONE
        return self.closeness >= PLAUSIBLE_CLOSENESS or self.strength >= PLAUSIBLE_STRENGTH

    @property
    def confident(self) -> bool:
        if self.closeness is None:
            return self.strength >= CONFIDENT_STRENGTH
        return self.closeness / CONFIDENT_CLOSENESS + self.strength / CONFIDENT_STRENGTH >= 2


class Ranking:
    """An index with whatever vectors there are for it. Never changes, so any number of threads may use it."""

    def __init__(self, index: Index, vectors: Vectors | None) -> None:
        self.index = index
        firsts = np.array([vectors.first_section.get(article, -1) if vectors else -1 for article in index.articles])
        self.vectors = vectors if len(firsts) and (firsts >= 0).mean() >= LEAST_EMBEDDED else None
        counts = np.diff(index.starts)
        self._embedded = np.repeat(firsts >= 0, counts)
        # For each section of the index, its number among the vectors' sections.
        self._places = np.where(
            self._embedded, np.repeat(firsts - index.starts[:-1], counts) + np.arange(counts.sum()), 0
        )

    def search(self, question: str, vector: Floats | None, top_k: int, *, choosy: bool) -> list[Passage]:
        """Best first, one per article. `choosy` leaves out the implausible and the weak tail."""
        index, asked = self.index, terms(question)
        matches = index.keywords.scores(asked)
        by_words = _scaled(matches)
        closeness, by_meaning, weight = None, by_words, 0.0
        if self.vectors and vector is not None:
            closeness = self.vectors.closeness(vector)[self._places] * self._embedded
            by_meaning = np.where(self._embedded, _scaled(closeness), by_words)
            weight = MEANING_WEIGHT
            if not (self.vectors.calibration.multilingual or is_latin(question)):
                closeness, weight = None, FOREIGN_WEIGHT

        firsts = index.starts[:-1]
        scores = (1 - weight) * np.maximum.reduceat(by_words, firsts) + weight * np.maximum.reduceat(by_meaning, firsts)
        passages = []
        for at in np.argsort(-scores, kind="stable")[:top_k]:
            article, own = index.articles[at], slice(index.starts[at], index.starts[at + 1])
            evidence = Evidence(
                index.keywords.strength(float(matches[own].max()), asked),
                in_title=not set(terms(article.title)).isdisjoint(asked),
                closeness=float(closeness[own].max()) if closeness is not None and self._embedded[own.start] else None,
            )
            wanted = (evidence.plausible and scores[at] >= TAIL * scores.max()) if choosy else evidence.related
            if wanted:
                best = ((1 - weight) * by_words[own] + weight * by_meaning[own]).argmax()
                text, score = excerpt(index.sections[at], int(best)), round(float(scores[at]), 4)
                passages.append(Passage(article.title, article.source, score, text, evidence.confident))
        return passages


def _scaled(scores: Floats) -> Floats:
    """So that the best is 1."""
    return scores / max(float(scores.max(initial=0)), 1e-9)

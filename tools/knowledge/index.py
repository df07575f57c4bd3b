"""The articles at one moment, cut into sections and indexed by keyword."""

from collections.abc import Sequence

import numpy as np

from tools.knowledge.keywords import KeywordIndex
from tools.knowledge.sections import Section, split
from tools.knowledge.source import Article


class Index:
    """Never changes once built, so any number of threads may search it."""

    def __init__(self, articles: Sequence[Article], previous: "Index | None" = None) -> None:
        known = dict(zip(previous.articles, previous.sections, strict=True)) if previous else {}
        cut = {article: parts for article in articles if (parts := known.get(article) or split(article.text))}
        self.articles: list[Article] = list(cut)
        self.sections: list[list[Section]] = list(cut.values())
        self.starts = np.cumsum([0, *map(len, self.sections)])
        """Sections are numbered through. Each article's start at this number, and end at the next."""
        self.keywords = KeywordIndex(
            "\n".join((article.title, *section.headings, section.text))
            for article, sections in cut.items()
            for section in sections
        )

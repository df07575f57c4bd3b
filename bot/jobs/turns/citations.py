"""Takes the model's citation marks out of its text, and lists the articles that they really stand for."""

import re

from bot.agent.notes import CITATION, NO_ARTICLE
from bot.slack import blocks
from bot.slack.api import Json
from bot.slack.safe_text import linked_text
from bot.slack.words import Words

MOST_LISTED = 4
_MARK_BEGUN = re.compile(r"(?: ?[\[【](?:S[S\d,，;、 ]{0,30})?)?\Z")


class Citations:
    def __init__(self) -> None:
        self._ids: dict[str, str] = {}
        self._titles: dict[str, str] = {}
        self._marked: set[str] = set()
        self._held = ""

    def offer(self, source: str, title: str) -> str:
        """The id by which the model may cite this article."""
        self._titles[source] = title
        return self._ids.setdefault(source, f"S{len(self._ids) + 1}")

    def feed(self, piece: str) -> str:
        """The text without its marks. What may be the start of one is held back."""
        text = self._held + piece
        if "[" not in text and "【" not in text:
            self._held = " " if text[-1:] == " " and text[-2:-1].isalnum() else ""  # As in "this [S1]."
            return text.removesuffix(self._held)
        self._marked.update(id for mark in CITATION.findall(text) for id in re.findall(r"S\d+", mark))
        text = CITATION.sub("", text)
        begun = _MARK_BEGUN.search(text)
        assert begun  # It matches nothing at the end, at least.
        self._held = begun[0]
        return text[: begun.start()]

    def flush(self) -> str:
        return self._held

    @property
    def admits_gap(self) -> bool:
        return NO_ARTICLE in self._marked

    def cited(self, answer: str) -> dict[str, str]:
        """Titles by source. A link to an article cites it too, and a mark for anything else counts for nothing."""
        return {s: self._titles[s] for s, id in self._ids.items() if id in self._marked or s in answer}


def source_list(articles: dict[str, str], words: Words) -> list[Json]:
    def entry(source: str, title: str) -> str:
        return linked_text(title, source) if "://" in source else linked_text(f"{title} ({source})", None)

    entries = [entry(source, title) for source, title in articles.items()][:MOST_LISTED]
    return [blocks.linked_context(f"{words('reply.sources')} {' · '.join(entries)}")] if entries else []

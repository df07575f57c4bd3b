"""Which links and ticket numbers came from a person or a tool, rather than out of the model."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from bot.agent.history import Conversation
from bot.slack.safe_text import urls_in
from tools.tickets.numbering import Numbering

_urls_in_article = lru_cache(512)(urls_in)  # A desk is asked about the same few articles all day.


@dataclass(frozen=True)
class Provenance:
    conversation: Conversation
    numbering: Numbering
    _articles: list[str] = field(default_factory=list)

    def from_asker(self, text: str) -> None:
        self.conversation.learn(urls_in(text), self.numbering.named_in(text), self.numbering.possible_in(text))

    def from_elsewhere(self, data: Any, *, links: bool) -> list[str]:
        """Returns the links that may now be live."""
        strings = list(_strings(data))
        text = "\n".join(strings)
        whole_ids = filter(None, (self.numbering.parse(string) for string in strings if len(string) < 24))
        urls = urls_in(text) if links else []
        self.conversation.learn(urls, [*whole_ids, *self.numbering.named_in(text)])
        return urls

    def from_articles(self, texts: list[str]) -> list[str]:
        """Returns the links that may now be live. Their ticket numbers are looked for only if an answer has one."""
        urls = [url for text in texts for url in _urls_in_article(text)]
        self.conversation.learn(urls, [])
        self._articles.extend(texts)
        return urls

    def invented_tickets(self, answer: str) -> list[str]:
        unknown = [id for id in self.numbering.named_in(answer) if id not in self.conversation.tickets]
        in_articles = self.numbering.named_in("\n".join(self._articles)) if unknown else []
        return [id for id in unknown if id not in in_articles]


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _strings(value)

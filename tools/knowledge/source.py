"""The seam between the places where articles are kept and the search over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Article:
    title: str
    source: str
    """Where a person finds it: its URL, or else its relative path."""
    text: str
    """Markdown, whatever the original was."""


@dataclass(frozen=True)
class Skipped:
    """Something that looked like an article but could not be used, and why, in words for the operator."""

    source: str
    cause: str


class Source(Protocol):
    async def read(self) -> Sequence[Article | Skipped]:
        """Everything that all employees may read. Raises rather than give a part as if it were the whole."""

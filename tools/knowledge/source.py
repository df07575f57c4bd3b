"""The seam between the places where articles are kept and the search over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tools.findings import Finding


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
    @property
    def name(self) -> str:
        """For the operator and for keys: the same across restarts, and different for another choice of articles."""

    @property
    def remote(self) -> bool:
        """Whether reading it spends somebody's rate limit."""

    async def read(self) -> Sequence[Article | Skipped]:
        """Everything that all employees may read. Raises rather than give a part as if it were the whole.

        It is called at intervals: what is unchanged is not parsed again, but who may read it is always asked afresh.
        """

    async def check(self) -> list[Finding]:
        """Whether it is set up rightly, without reading the articles."""


class SourceError(Exception):
    """Why a source could not be read whole, in words for the operator, with no secret or content in them."""

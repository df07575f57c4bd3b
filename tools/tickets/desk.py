"""The seam between Deskhand and a ticket system."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

from tools.findings import Finding
from tools.registry import Caller
from tools.tickets.numbering import Numbering

LIST_LIMIT = 50

Moved = Literal["done", "needs_fields", "impossible"]


class Ticket(BaseModel):
    """The public view of a ticket. It is an allow-list: what is not a field here never leaves the desk."""

    model_config = ConfigDict(frozen=True)

    id: str
    title: str
    status: str
    open: bool
    updated: datetime
    url: str | None = None
    owners: frozenset[str] = Field(exclude=True)
    ref: str = Field(exclude=True)
    """What the system's API calls it, which may differ from what people do."""


class Comment(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str = Field(exclude=True)
    author: str | None
    text: str
    at: datetime
    own: bool = Field(False, exclude=True)
    """The requester wrote it, through Deskhand or not, so it is no news to them."""


@dataclass(frozen=True)
class Changes:
    ids: set[str]
    """Tickets that may have changed. Too many does no harm, as each is read and compared."""
    cursor: str


@dataclass(frozen=True)
class Author:
    caller: Caller
    account: str


class Desk(Protocol):
    """A desk sees everyone's tickets in one project. `OwnTickets` decides who may see which.

    A write sends its key in the same request, and is never retried. It raises `ToolError` only when nothing
    was changed: any other exception leaves the outcome unknown until `created` or `written` settles it.
    """

    numbering: Numbering
    needs_watch_list: bool
    """If not, `changes` names every changed ticket, and is spared a list that grows with the company."""

    async def account(self, caller: Caller) -> str:
        """The one account that is this person's. Raises `ToolError`, with the reason, if there is none."""

    async def tickets(self, account: str, include_closed: bool) -> list[Ticket]:
        """Latest change first, at most `LIST_LIMIT`."""

    async def ticket(self, id: str) -> Ticket | None:
        """None if it is missing, or outside the project."""

    async def comments(self, ticket: Ticket) -> list[Comment]:
        """The request itself and every public reply, oldest first. Never an internal note."""

    async def create(self, author: Author, title: str, description: str, key: str) -> Ticket: ...

    async def comment(self, ticket: Ticket, author: Author, text: str, key: str) -> None: ...

    async def move(self, ticket: Ticket, author: Author, open: bool, key: str) -> Moved:
        """Closes or reopens, and reads the state back: a system may refuse with status 200."""

    async def created(self, author: Author, key: str) -> Ticket | None:
        """The ticket made under this key, or None. Raises if it cannot tell."""

    async def written(self, ticket: Ticket, key: str) -> bool:
        """Whether a comment or move under this key reached the ticket. Raises if it cannot tell."""

    async def changes(self, cursor: str | None, watched: Mapping[str, str]) -> Changes:
        """Which watched tickets (id to `ref`) may have changed since the cursor. With none, any may have."""

    async def check(self, known: Caller | None) -> list[Finding]:
        """Proves the connection and each permission, and changes nothing. `known` has an account and a ticket."""

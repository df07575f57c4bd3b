"""What is left for each remote ticket system to supply, once `RemoteDesk` has done what they share."""

from collections.abc import AsyncIterator, Collection
from datetime import datetime
from typing import Protocol

from tools.findings import Finding
from tools.registry import ToolError
from tools.tickets.desk import Author, Comment, Moved, Ticket
from tools.tickets.numbering import Numbering

ADDRESS = r"[\w.%+'-]+@[\w.-]+"
"""The addresses that may enter a query. Of all their characters, only the apostrophe is syntax anywhere."""


class System(Protocol):
    """Methods named as in `Desk` do as it says, but let `HttpError` out. So none reads after it has written."""

    name: str
    numbering: Numbering
    account_shape: str
    """A pattern for every account id. Nothing else enters a query."""
    connection_fix: str

    async def ping(self) -> None:
        """Raises unless the system is up and accepts the credentials."""

    async def accounts(self, email: str) -> set[str] | None:
        """The accounts with exactly this address, which is in lower case. None if the system will not say."""

    async def tickets(self, account: str, include_closed: bool) -> list[Ticket]: ...

    async def ticket(self, id: str) -> Ticket | None: ...

    async def comments(self, ticket: Ticket) -> list[Comment]: ...

    async def create(self, author: Author, title: str, description: str, key: str) -> Ticket: ...

    async def comment(self, ticket: Ticket, author: Author, text: str, key: str) -> None: ...

    async def move(self, ticket: Ticket, author: Author, open: bool, key: str) -> Moved:
        """Here "done" means only that the request was accepted."""

    async def created(self, author: Author, key: str) -> Ticket | None: ...

    async def written(self, ticket: Ticket, key: str) -> bool: ...

    async def stamps(self, since: datetime, watched: Collection[str]) -> dict[str, str]:
        """By `ref`, a value that moves with each change, for at least the watched tickets changed since then."""

    def examine(self, ticket: Ticket | None) -> AsyncIterator[Finding]:
        """Proves the project and the permissions, on this ticket if there is one."""


def closed_for_good() -> ToolError:
    return ToolError("permission_denied", "The ticket is closed for good. Offer a new ticket.", "impossible")


def proof(holds: object, good: str, bad: str, fix: str) -> Finding:
    return Finding("ok", good) if holds else Finding("fault", bad, fix)

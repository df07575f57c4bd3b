"""What an employee can do with their own tickets."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from tools.registry import Caller, Function, Key, Preview, ToolError, tool
from tools.tickets.desk import Author, Comment, Desk, Ticket
from tools.tickets.ownership import author_of, own_ticket, own_tickets
from tools.tickets.watches import Watches

TITLE_LIMIT = 160  # ServiceNow cuts a longer one.
TEXT_LIMIT = 8000  # A card must show it whole.
COMMENTS_SHOWN = 10

TicketId = Annotated[str, Field(min_length=1, max_length=40)]
Title = Annotated[str, Field(min_length=1, max_length=TITLE_LIMIT)]
Text = Annotated[str, Field(min_length=1, max_length=TEXT_LIMIT)]
Effect = Literal["done", "already", "ownerless"]


@dataclass(frozen=True)
class TicketInFull:
    ticket: Ticket
    request: str
    comments_newest_first: list[Comment]
    earlier_comments: int


@dataclass(frozen=True)
class Receipt:
    """The number and the effect, and nothing from inside the ticket: a whole channel may read it."""

    outcome: Effect
    ticket_id: str
    url: str | None


def _receipt(ticket: Ticket, outcome: Effect = "done") -> Receipt:
    return Receipt(outcome, ticket.id, ticket.url)


@tool(read_only=True, links=True)
async def list_my_tickets(caller: Caller, desk: Desk, include_closed: bool = False) -> list[Ticket]:
    """List the employee's own open tickets, latest first, at most 50."""
    return await own_tickets(desk, caller, include_closed)


@tool(read_only=True, links=True)
async def get_ticket(caller: Caller, desk: Desk, ticket_id: TicketId) -> TicketInFull:
    """Read one of the employee's tickets, with its latest replies."""
    ticket, _ = await own_ticket(desk, caller, ticket_id)
    comments = await desk.comments(ticket)
    replies = comments[:0:-1]
    request = comments[0].text if comments else ""
    return TicketInFull(ticket, request, replies[:COMMENTS_SHOWN], len(replies[COMMENTS_SHOWN:]))


def _preview_new(title: str) -> Preview:
    return Preview(arguments={"title": " ".join(title.split())})


async def _preview(caller: Caller, desk: Desk, ticket_id: str) -> Preview:
    ticket, _ = await own_ticket(desk, caller, ticket_id)
    return Preview(subject=ticket.id, detail=ticket.title, arguments={"ticket_id": ticket.id})


async def _filed(watches: Watches, ticket: Ticket, author: Author) -> Receipt:
    """A system can make the ticket, and silently leave out whose it is."""
    await watches.start(ticket, author.caller)
    return _receipt(ticket, "done" if author.account in ticket.owners else "ownerless")


async def _created(caller: Caller, desk: Desk, watches: Watches, key: Key) -> Receipt | None:
    author = await author_of(desk, caller)
    ticket = await desk.created(author, key)
    return await _filed(watches, ticket, author) if ticket else None


def _written(leaves_open: bool | None) -> Function:
    """The look-up for a close, a reopening, or with None a comment."""

    async def look_up(caller: Caller, desk: Desk, watches: Watches, key: Key, ticket_id: str) -> Receipt | None:
        ticket, _ = await own_ticket(desk, caller, ticket_id)
        if not await desk.written(ticket, key):
            return None
        await watches.own_change_ended(ticket, caused_status=ticket.open == leaves_open)
        return _receipt(ticket)

    return look_up


@tool(shareable=True, links=True, preview=_preview_new, look_up=_created)
async def create_ticket(
    caller: Caller, desk: Desk, watches: Watches, key: Key, title: Title, description: Text
) -> Receipt:
    """Propose a new ticket. The description gives the problem and what was already tried."""
    author = await author_of(desk, caller)
    return await _filed(watches, await desk.create(author, title, description, key), author)


@tool(shareable=True, links=True, preview=_preview, look_up=_written(None))
async def comment_on_ticket(
    caller: Caller, desk: Desk, watches: Watches, key: Key, ticket_id: TicketId, comment: Text
) -> Receipt:
    """Propose a comment on one of the employee's tickets."""
    ticket, author = await own_ticket(desk, caller, ticket_id)
    async with watches.own_change(ticket, caller, leaves_open=True):  # In some systems a reply reopens.
        await desk.comment(ticket, author, comment, key)
    return _receipt(ticket)


@tool(shareable=True, links=True, preview=_preview, look_up=_written(False))
async def close_ticket(caller: Caller, desk: Desk, watches: Watches, key: Key, ticket_id: TicketId) -> Receipt:
    """Propose closing one of the employee's tickets."""
    return await _move(caller, desk, watches, key, ticket_id, open=False)


@tool(shareable=True, links=True, preview=_preview, look_up=_written(True))
async def reopen_ticket(caller: Caller, desk: Desk, watches: Watches, key: Key, ticket_id: TicketId) -> Receipt:
    """Propose reopening one of the employee's closed tickets."""
    return await _move(caller, desk, watches, key, ticket_id, open=True)


async def _move(caller: Caller, desk: Desk, watches: Watches, key: Key, ticket_id: str, open: bool) -> Receipt:
    ticket, author = await own_ticket(desk, caller, ticket_id)
    if ticket.open == open:
        return _receipt(ticket, "already")
    async with watches.own_change(ticket, caller, leaves_open=open):
        moved = await desk.move(ticket, author, open, key)
    match moved:
        case "done":
            return _receipt(ticket)
        case "needs_fields":
            raise ToolError("permission_denied", "IT must fill in some fields first.", "needs_fields")
        case "impossible":
            raise ToolError(
                "permission_denied",
                "The ticket system does not allow that. Offer a new ticket.",
                "impossible",
            )


TICKET_TOOLS = [list_my_tickets, get_ticket, create_ticket, comment_on_ticket, close_ticket, reopen_ticket]

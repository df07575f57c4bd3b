"""The one place that decides whose ticket is whose, above every ticket system."""

from tools.registry import Caller, ToolError
from tools.tickets.desk import Author, Desk, Ticket


async def author_of(desk: Desk, caller: Caller) -> Author:
    return Author(caller, await desk.account(caller))


async def own_tickets(desk: Desk, caller: Caller, include_closed: bool) -> list[Ticket]:
    """Every row is checked again: a system may drop a condition that it does not understand."""
    account = await desk.account(caller)
    found = await desk.tickets(account, include_closed)
    return [ticket for ticket in found if account in ticket.owners and (ticket.open or include_closed)]


async def own_ticket(desk: Desk, caller: Caller, typed_id: str) -> tuple[Ticket, Author]:
    """A missing ticket and a colleague's read the same, so that numbers cannot be probed."""
    author = await author_of(desk, caller)
    id = desk.numbering.parse(typed_id)
    ticket = await desk.ticket(id) if id else None
    if ticket is None or author.account not in ticket.owners:
        raise ToolError("not_found", "The employee has no ticket with that number.", "no_such_ticket")
    return ticket, author

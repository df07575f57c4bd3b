"""The `Desk` over any remote system: whose account is whose, what a failure means, polling, and the doctor's proof."""

import re
import time
from collections.abc import AsyncIterator, Awaitable, Mapping
from typing import TypeVar

import structlog
from cachetools import TTLCache

from tools.findings import Finding
from tools.http import HttpError, UnclearWrite
from tools.registry import Caller, ToolError
from tools.tickets.desk import LIST_LIMIT, Author, Changes, Comment, Moved, Ticket
from tools.tickets.system import ADDRESS, System
from tools.tickets.window import Window

log = structlog.get_logger()
T = TypeVar("T")

ACCOUNT_SECONDS = 60
REFUSALS = {
    "no_email": "Slack gives no e-mail address for the employee, so their account cannot be found.",
    "no_account": "The ticket system has no account with the employee's e-mail address.",
    "ambiguous_account": "Several accounts in the ticket system have the employee's e-mail address.",
    "lookup_forbidden": "The ticket system does not let Deskhand look up the employee's e-mail address.",
}


class RemoteDesk:
    """`mapped` gives accounts by hand, for e-mail addresses or Slack ids in lower case."""

    needs_watch_list = True

    def __init__(self, system: System, mapped: Mapping[str, str]) -> None:
        self.numbering = system.numbering
        self._system = system
        self._mapped = mapped
        self._accounts: TTLCache[str, str] = TTLCache(10_000, ACCOUNT_SECONDS)

    async def account(self, caller: Caller) -> str:
        email = (caller.email or "").lower()
        if known := self._mapped.get(caller.id.lower()) or self._mapped.get(email) or self._accounts.get(email):
            return known
        if not email:
            raise _refusal("no_email")
        found = await self._plainly(self._look_up(email))
        if found is None:
            raise _refusal("lookup_forbidden")
        if len(found) > 1:
            raise _refusal("ambiguous_account")
        if not found or not re.fullmatch(self._system.account_shape, account := found.pop()):
            raise _refusal("no_account")
        self._accounts[email] = account
        return account

    async def tickets(self, account: str, include_closed: bool) -> list[Ticket]:
        found = await self._plainly(self._system.tickets(account, include_closed))
        wanted = (ticket for ticket in found if account in ticket.owners and (ticket.open or include_closed))
        return sorted(wanted, key=lambda ticket: ticket.updated, reverse=True)[:LIST_LIMIT]

    async def ticket(self, id: str) -> Ticket | None:
        return await self._plainly(self._system.ticket(id)) if self.numbering.parse(id) == id else None

    async def comments(self, ticket: Ticket) -> list[Comment]:
        return await self._plainly(self._system.comments(ticket))

    async def create(self, author: Author, title: str, description: str, key: str) -> Ticket:
        # Other writes follow a read. Without one, an outage would end in "unknown" instead of "it is down".
        await self._plainly(self._system.ping())
        return await self._plainly(self._system.create(author, title, description, key))

    async def comment(self, ticket: Ticket, author: Author, text: str, key: str) -> None:
        await self._plainly(self._system.comment(ticket, author, text, key))

    async def move(self, ticket: Ticket, author: Author, open: bool, key: str) -> Moved:
        moved = await self._plainly(self._system.move(ticket, author, open, key))
        if moved != "done":
            return moved
        try:
            now = await self._system.ticket(ticket.id)
        except HttpError as error:
            raise UnclearWrite("the state cannot be read back") from error
        if now is None:
            raise UnclearWrite("the ticket is out of sight")
        return "done" if now.open == open else "impossible"

    async def created(self, author: Author, key: str) -> Ticket | None:
        return await self._plainly(self._system.created(author, key))

    async def written(self, ticket: Ticket, key: str) -> bool:
        return await self._plainly(self._system.written(ticket, key))

    async def changes(self, cursor: str | None, watched: Mapping[str, str]) -> Changes:
        window, began, refs = Window.parse(cursor), time.time(), set(watched.values())
        if window is None or not watched:
            return Changes(set(watched), Window(polled=began).model_dump_json())
        stamps = await self._plainly(self._system.stamps(window.since, refs))
        changed, window = window.advance({ref: stamps[ref] for ref in refs & stamps.keys()}, began, time.time())
        return Changes({id for id, ref in watched.items() if ref in changed}, window.model_dump_json())

    async def check(self, known: Caller | None) -> list[Finding]:
        findings: list[Finding] = []
        try:
            async for finding in self._examine(known):
                findings.append(finding)
        except (HttpError, ToolError) as error:
            reason = error.__cause__ if isinstance(error, ToolError) else error
            findings.append(Finding("fault", f"{self._system.name} failed: {reason}.", self._system.connection_fix))
        return findings

    async def _examine(self, known: Caller | None) -> AsyncIterator[Finding]:
        name, ticket = self._system.name, None
        await self._system.ping()
        yield Finding("ok", f"{name} accepts the credentials.")
        if known is None:
            fix = "`deskhand doctor --email ADDRESS`, for someone with an open ticket, proves more."
            yield Finding("warning", f"No account or ticket was looked up in {name}.", fix)
        else:
            ticket, finding = await self._ticket_of(known)
            yield finding
        async for finding in self._system.examine(ticket):
            yield finding
        await self._system.stamps(Window(polled=time.time()).since, [ticket.ref] if ticket else [])

    async def _ticket_of(self, known: Caller) -> tuple[Ticket | None, Finding]:
        try:
            account = await self.account(known)
        except ToolError as error:
            if error.phrase not in REFUSALS:
                raise
            fix = "Let the service account read users (docs/ticket-systems.md), or map this one in TICKET_ACCOUNTS."
            return None, Finding("fault", error.message, fix)
        tickets = await self.tickets(account, False) or await self.tickets(account, True)
        if not tickets:
            fix = "If they have one, let the service account see every ticket. If not, name someone who has."
            return None, Finding("fault", f"{self._system.name} shows no ticket for that address.", fix)
        await self.comments(tickets[0])
        return tickets[0], Finding("ok", f"That address has an account, and its ticket {tickets[0].id} can be read.")

    async def _look_up(self, email: str) -> set[str] | None:
        try:
            return await self._system.accounts(email) if re.fullmatch(ADDRESS, email) else set()
        except HttpError as error:
            if error.status != 403:
                raise
        await self._system.ping()  # With a wrong scope, everything is forbidden.
        return None

    async def _plainly(self, call: Awaitable[T]) -> T:
        try:
            return await call
        except HttpError as error:
            log.warning("ticket_system_failed", status=error.status, reason=str(error))
            raise ToolError("tool_failed", f"The ticket system failed: {error}.", "tool_failed") from error


def _refusal(phrase: str) -> ToolError:
    return ToolError("permission_denied", REFUSALS[phrase], phrase)

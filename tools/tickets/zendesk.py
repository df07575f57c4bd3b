"""Zendesk Support. It can show a comment as the employee's own, and keeps a key out of sight in the audit."""

import html
import re
from collections.abc import AsyncIterator, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tools.findings import Finding
from tools.http import Http, HttpError, Params
from tools.tickets.desk import Author, Comment, Moved, Ticket
from tools.tickets.marks import defused, plain
from tools.tickets.numbering import Numbering
from tools.tickets.system import closed_for_good, proof
from tools.zendesk_pages import PAGE, pages

API = "/api/v2"
HITS_EXAMINED = 10
PLACEHOLDER = r"\{[{%]"  # Expanded in an agent's text, one could pull internal notes into a public comment.


@dataclass(frozen=True)
class Account:
    brand_id: int | None
    solver_id: int | None
    """Who is given an unassigned ticket as it is solved."""
    create_fields: Mapping[str, Any]
    close_fields: Mapping[str, Any]


class Zendesk:
    name = "Zendesk"
    account_shape = r"[0-9]+"
    connection_fix = "Check ZENDESK_URL and the OAuth client, which must be confidential and belong to an agent."

    def __init__(self, http: Http, account: Account) -> None:
        self.numbering = Numbering("")
        self._http = http
        self._account = account

    async def ping(self) -> None:
        await self._me()

    async def accounts(self, email: str) -> set[str] | None:
        # Search matches parts of names and notes too, and whether `email:` narrows it is not documented.
        for query in f'email:"{email}"', f'"{email}"':
            hits = (await self._http.get(f"{API}/users/search", {"query": query}))["users"]
            people = [hit for hit in hits if hit.get("active", True) and not hit.get("suspended")]
            found = {str(hit["id"]) for hit in people if (hit.get("email") or "").lower() == email}
            if found := found or {str(hit["id"]) for hit in people[:HITS_EXAMINED] if await self._has(hit, email)}:
                return found
        return None if (await self._me()).get("ticket_restriction") else set()

    async def tickets(self, account: str, include_closed: bool) -> list[Ticket]:
        rows = await self._all(f"{API}/users/{account}/tickets/requested", "tickets")
        return [self._ticket(row) for row in rows if self._admits(row)]

    async def ticket(self, id: str) -> Ticket | None:
        found = await self._http.find(f"{API}/tickets/{id}")
        if found is None:
            await self.ping()  # A wrong subdomain answers 404 too.
        return self._ticket(found["ticket"]) if found and self._admits(found["ticket"]) else None

    async def comments(self, ticket: Ticket) -> list[Comment]:
        comments: list[Comment] = []
        async for page in pages(self._http, f"{API}/tickets/{ticket.ref}/comments", {"include": "users"}):
            names = {user["id"]: user["name"] for user in page.get("users", [])}
            for row in page["comments"]:
                if row.get("public") is True:
                    text, own = plain(row["plain_body"].replace("&nbsp;", " ")), str(row["author_id"]) in ticket.owners
                    author = names.get(row["author_id"])
                    comments.append(Comment(id=str(row["id"]), author=author, text=text, at=row["created_at"], own=own))
                elif not comments:  # It began with an internal note, which `description` would repeat.
                    comments.append(Comment(id="request", author=None, text=ticket.title, at=row["created_at"]))
        return comments

    async def create(self, author: Author, title: str, description: str, key: str) -> Ticket:
        ticket = {
            **self._account.create_fields,
            **({"brand_id": self._account.brand_id} if self._account.brand_id else {}),
            "subject": defused(title, PLACEHOLDER),
            "comment": _public(author, description),
            "requester_id": int(author.account),
            "submitter_id": int(author.account),
            "external_id": key,
        }
        reply = await self._http.write("POST", f"{API}/tickets", {"ticket": ticket}, headers={"Idempotency-Key": key})
        return self._ticket(reply.body["ticket"])

    async def comment(self, ticket: Ticket, author: Author, text: str, key: str) -> None:
        if ticket.status == "closed":
            raise closed_for_good()
        # A requester's comment would reopen a solved ticket.
        await self._update(ticket, key, comment=_public(author, text), **({} if ticket.open else {"status": "solved"}))

    async def move(self, ticket: Ticket, author: Author, open: bool, key: str) -> Moved:
        if ticket.status == "closed":
            return "impossible"
        changes = {"status": "open"} if open else {**await self._to_solve(ticket), "status": "solved"}
        try:
            await self._update(ticket, key, **changes)
        except HttpError as error:
            if error.status != 422:
                raise
            return "needs_fields" if "base" in (error.body or {}).get("details", {}) else "impossible"
        return "done"

    async def created(self, author: Author, key: str) -> Ticket | None:
        rows = await self._all(f"{API}/tickets", "tickets", {"external_id": key})
        return next((self._ticket(row) for row in rows if row.get("external_id") == key), None)

    async def written(self, ticket: Ticket, key: str) -> bool:
        return any(
            event["type"] == "Comment" or event.get("field_name") == "status"
            for audit in await self._all(f"{API}/tickets/{ticket.ref}/audits", "audits")
            if (audit.get("metadata", {}).get("custom") or {}).get("deskhand_key") == key
            for event in audit["events"]
        )

    async def stamps(self, since: datetime, watched: Collection[str]) -> dict[str, str]:
        """Not from the incremental export, which needs an administrator and omits the latest minute."""
        stamps: dict[str, str] = {}
        async for page in pages(self._http, f"{API}/tickets", {"sort": "-updated_at"}):
            times = [datetime.fromisoformat(row["updated_at"]) for row in page["tickets"]]
            if times != sorted(times, reverse=True):
                return await self._stamps_by_id(since, list(watched))
            stamps = _stamps(page, since) | stamps
            if times and times[-1] < since:
                break
        return stamps

    async def examine(self, ticket: Ticket | None) -> AsyncIterator[Finding]:
        me = await self._me()
        fix = "Let a full agent, whose role gives access to all tickets, own the OAuth client."
        agent = me.get("role") in ("agent", "admin") and not me.get("only_private_comments")
        yield proof(agent, "The client acts as an agent.", "The client's user cannot write public comments.", fix)
        yield proof(not me.get("ticket_restriction"), "It sees all tickets.", "It sees only some tickets.", fix)
        if ticket:
            await self.written(ticket, "probe")
            yield Finding("ok", "It can read audits, where keys are kept.")
        if self._account.solver_id is None:
            fix = "Set ZENDESK_ASSIGNEE_ID to the agent who is given those."
            yield Finding("warning", "Employees cannot close a ticket that has no assignee.", fix)
        else:
            solver = await self._http.find(f"{API}/users/{self._account.solver_id}")
            agent = solver and solver["user"].get("role") in ("agent", "admin")
            fix = "Set ZENDESK_ASSIGNEE_ID to an agent's user id."
            yield proof(agent, "Unassigned tickets can be closed.", "ZENDESK_ASSIGNEE_ID is not an agent.", fix)

    async def _me(self) -> dict[str, Any]:
        me: dict[str, Any] = (await self._http.get(f"{API}/users/me"))["user"]
        if not me.get("id"):
            raise HttpError("it takes Deskhand for an anonymous visitor")
        return me

    async def _has(self, user: dict[str, Any], email: str) -> bool:
        """Anyone can add an address to their profile, so only a verified one counts."""
        identities = await self._all(f"{API}/users/{user['id']}/identities", "identities")
        return any(
            each["type"] == "email" and each["verified"] and each["value"].lower() == email for each in identities
        )

    async def _to_solve(self, ticket: Ticket) -> dict[str, Any]:
        """What solving requires. Nothing that an agent has filled in is replaced."""
        row = (await self._http.get(f"{API}/tickets/{ticket.ref}"))["ticket"]
        wanted = {"assignee_id": self._account.solver_id, **self._account.close_fields}
        filled = {field["id"] for field in row.get("custom_fields", []) if field["value"] is not None}
        custom = [field for field in wanted.pop("custom_fields", []) if field["id"] not in filled]
        empty = {name: value for name, value in wanted.items() if value is not None and not row.get(name)}
        return empty | ({"custom_fields": custom} if custom else {})

    async def _update(self, ticket: Ticket, key: str, **changes: Any) -> None:
        if "status" in changes:  # Refused, with 409, if an agent has changed the ticket since it was read.
            changes |= {"safe_update": True, "updated_stamp": f"{ticket.updated:%Y-%m-%dT%H:%M:%SZ}"}
        body = {"ticket": {**changes, "metadata": {"deskhand_key": key}}}
        await self._http.write("PUT", f"{API}/tickets/{ticket.ref}", body)

    async def _stamps_by_id(self, since: datetime, ids: list[str]) -> dict[str, str]:
        """For an account that ignores `sort`, which the OpenAPI file does not list."""
        stamps: dict[str, str] = {}
        for start in range(0, len(ids), PAGE):
            page = await self._http.get(f"{API}/tickets/show_many", {"ids": ",".join(ids[start : start + PAGE])})
            stamps |= _stamps(page, since)
        return stamps

    def _admits(self, row: dict[str, Any]) -> bool:
        """A ticket with no public comment is staff's own, whoever its requester is."""
        in_brand = self._account.brand_id in (None, row.get("brand_id"))
        return in_brand and row.get("is_public") is True and row["status"] != "deleted"

    def _ticket(self, row: dict[str, Any]) -> Ticket:
        return Ticket(
            id=str(row["id"]),
            ref=str(row["id"]),
            title=plain(row.get("subject") or ""),
            status=row["status"],
            open=row["status"] not in ("solved", "closed"),
            updated=row["updated_at"],
            url=f"{self._http.base_url}/hc/requests/{row['id']}",
            owners=frozenset([str(row["requester_id"])]),
        )

    async def _all(self, path: str, name: str, params: Params | None = None) -> list[dict[str, Any]]:
        return [row async for page in pages(self._http, path, params) for row in page[name]]


def _stamps(page: dict[str, Any], since: datetime) -> dict[str, str]:
    recent = (row for row in page["tickets"] if datetime.fromisoformat(row["updated_at"]) >= since)
    return {str(row["id"]): row["updated_at"] for row in recent}


def _public(author: Author, text: str) -> dict[str, Any]:
    """As HTML, since `body` is Markdown. Without `public`, it would be as private as the ticket's first comment."""
    escaped = html.escape(defused(text, f"{PLACEHOLDER}|Deskhand reference"), quote=False)
    spaced = re.sub(r"(?m)(?:^|(?<= )) ", "&nbsp;", escaped).replace("\n", "<br>")
    return {"html_body": spaced, "public": True, "author_id": int(author.account)}

"""Request Tracker 5, by its REST 2 API. An account is an e-mail address, and a refusal comes with status 200."""

from collections.abc import AsyncIterator, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tools.findings import Finding
from tools.http import PAGE_LIMIT, Http, HttpError, Params
from tools.tickets.desk import LIST_LIMIT, Author, Comment, Moved, Ticket
from tools.tickets.marks import keys_in, marked, plain, read_comment, relayed
from tools.tickets.numbering import Numbering
from tools.tickets.system import ADDRESS, proof

API = "/REST/2.0"
PAGE = 100
KEY_FIELD = "DeskKey"
KEYS_KEPT = 4
TICKET_FIELDS = {
    "fields": "Subject,Status,LastUpdated,Requestor,Queue",
    "fields[Requestor]": "EmailAddress",
    "fields[Queue]": "Name",
}


@dataclass(frozen=True)
class Queue:
    name: str
    closed_status: str
    reopened_status: str
    create_fields: Mapping[str, Any]
    close_fields: Mapping[str, Any]


class RequestTracker:
    name = "Request Tracker"
    account_shape = ADDRESS
    connection_fix = "Check RT_URL, RT_TOKEN and RT_QUEUE, and that the token's user has SeeQueue there."

    def __init__(self, http: Http, queue: Queue) -> None:
        self.numbering = Numbering("")
        self._http = http
        self._queue = queue
        self._in_queue = f"Queue = {_quoted(queue.name)}"

    async def ping(self) -> None:
        await self._http.get(f"{API}/rt")

    async def accounts(self, email: str) -> set[str] | None:
        return {email}

    async def tickets(self, account: str, include_closed: bool) -> list[Ticket]:
        still_open = "" if include_closed else " AND Status = '__Active__'"
        return await self._tickets(f"Requestor.EmailAddress = {_quoted(account)}{still_open}")

    async def ticket(self, id: str) -> Ticket | None:
        found = await self._tickets(f"id = {id}")
        # A merged ticket goes on under the other's number.
        if not found and (merged := await self._http.find(f"{API}/ticket/{id}", absent=(403, 404))):
            found = await self._tickets(f"id = {int(merged['id'])}")
        return next(iter(found), None)

    async def comments(self, ticket: Ticket) -> list[Comment]:
        comments: list[Comment] = []
        for row, text in await self._messages(ticket):
            if row["Type"] == "Create":  # Those of merged tickets come after the ticket's own.
                request = Comment(id=row["id"], author=None, text=plain(text), at=row["Created"], own=True)
                comments.insert(0 if row["ObjectId"] == ticket.ref else len(comments), request)
            else:
                by = row["Creator"]
                own = by.get("EmailAddress", "").lower() in ticket.owners
                comments.append(read_comment(row["id"], by.get("RealName") or by["id"], text, row["Created"], own=own))
        return comments

    async def create(self, author: Author, title: str, description: str, key: str) -> Ticket:
        # The key is in the text too: without ModifyCustomField, the field is dropped and the answer is still 201.
        values = {"Queue": self._queue.name, "Subject": title, "Requestor": author.account}
        values |= {"Content": marked(description, key), "ContentType": "text/plain"}
        reply = await self._http.write("POST", f"{API}/ticket", _keyed({**self._queue.create_fields, **values}, key))
        id = str(reply.body["id"])
        with suppress(HttpError):
            if ticket := await self.ticket(id):
                return ticket
        now, url = datetime.now(UTC), self._url(id)  # It was made, whether or not it can be read back.
        return Ticket(id=id, ref=id, title=title, status="new", open=True, updated=now, url=url, owners=frozenset())

    async def comment(self, ticket: Ticket, author: Author, text: str, key: str) -> None:
        body = {"Content": relayed(author, text, key), "ContentType": "text/plain"}
        if ticket.status == "new" or not ticket.open:  # RT opens these on a reply that is not the requestor's.
            body["Status"] = ticket.status
        await self._http.write("POST", f"{API}/ticket/{ticket.ref}/correspond", body)  # `/comment` is a note.

    async def move(self, ticket: Ticket, author: Author, open: bool, key: str) -> Moved:
        """The key is stored even if the status is refused, so it carries the point in the history to look from."""
        latest = max((int(row["id"]) for row in await self._history([ticket.ref], "Status", "CustomField")), default=0)
        keys = [*(await self._keys(ticket))[1 - KEYS_KEPT :], f"{key}:{latest}"]
        values = {"Status": self._queue.reopened_status}
        if not open:
            values = {**self._queue.close_fields, "Status": self._queue.closed_status}
        await self._http.write("PUT", f"{API}/ticket/{ticket.ref}", _keyed(values, " ".join(keys)))
        return "done"

    async def created(self, author: Author, key: str) -> Ticket | None:
        if keyed := await self._tickets(f"CF.{{{KEY_FIELD}}} = {_quoted(key)}"):
            return keyed[0]
        for ticket in (await self.tickets(author.account, True))[:KEYS_KEPT]:
            if await self._mentions(ticket, key):
                return ticket
        return None

    async def written(self, ticket: Ticket, key: str) -> bool:
        marks = [mark for mark in await self._keys(ticket) if mark.startswith(f"{key}:")]
        if not marks:
            return await self._mentions(ticket, key)
        before = int(marks[0].rpartition(":")[2])
        since = [row for row in await self._history([ticket.ref], "Status", "CustomField") if int(row["id"]) > before]
        movers, markers = (
            {row["Creator"]["id"] for row in since if row["Type"] == t} for t in ("Status", "CustomField")
        )
        return bool(movers & markers - {"RT_System"})

    async def stamps(self, since: datetime, watched: Collection[str]) -> dict[str, str]:
        """A time in a query would be read in the account's zone, so the list is cut here instead."""
        stamps: dict[str, str] = {}
        params = {"query": self._in_queue, "fields": "LastUpdated", "orderby": "LastUpdated", "order": "DESC"}
        async for row in self._rows("tickets", params):
            if datetime.fromisoformat(row["LastUpdated"]) < since:
                break
            stamps.setdefault(str(row["id"]), row["LastUpdated"])
        return {id: stamps[into] for id, into in (await self._merged_into(list(stamps))).items()}

    async def examine(self, ticket: Ticket | None) -> AsyncIterator[Finding]:
        queue = await self._http.get(f"{API}/queue/{self._queue.name}")
        yield _right("CreateTicket", "create" in _links(queue))
        has_field = any(field["name"] == KEY_FIELD for field in queue.get("TicketCustomFields", []))
        fix = f"Apply a one-line ticket custom field {KEY_FIELD} to the queue. Grant SeeCustomField, ModifyCustomField."
        yield proof(has_field, f"The queue has {KEY_FIELD}.", f"The account sees no custom field {KEY_FIELD}.", fix)
        first = await anext(self._rows("tickets", {"query": f"{self._in_queue} AND Status = '__Active__'"}), None)
        if first is None:
            fix = "If the queue has one, grant ShowTicket. If not, make one and run this again."
            yield Finding("warning", "The account sees no open ticket in the queue.", fix)
            return
        links = _links(await self._http.get(f"{API}/ticket/{first['id']}"))
        yield _right("ReplyToTicket", "correspond" in links)
        yield _right("ModifyTicket", "lifecycle" in links)

    async def _tickets(self, condition: str) -> list[Ticket]:
        params: dict[str, str | int] = {
            **TICKET_FIELDS,
            "orderby": "LastUpdated",
            "order": "DESC",
            "per_page": LIST_LIMIT,
        }
        found = await self._http.get(f"{API}/tickets", {**params, "query": f"{self._in_queue} AND {condition}"})
        rows = [row for row in found["items"] if row["Queue"].get("Name", "").lower() == self._queue.name.lower()]
        if not rows:
            return []
        # Which statuses count as open is up to the queue's lifecycle, and only a query tells.
        query = f"Status = '__Active__' AND {_any('id', (row['id'] for row in rows))}"
        active = {str(row["id"]) async for row in self._rows("tickets", {"query": query})}
        return [
            Ticket(
                id=str(row["id"]),
                ref=str(row["id"]),
                title=row["Subject"],
                status=row["Status"],
                open=str(row["id"]) in active,
                updated=row["LastUpdated"],
                url=self._url(row["id"]),
                owners=frozenset(user.get("EmailAddress", "").lower() for user in row["Requestor"]),
            )
            for row in rows
        ]

    async def _keys(self, ticket: Ticket) -> list[str]:
        fields = (await self._http.get(f"{API}/ticket/{ticket.ref}")).get("CustomFields", [])
        return [key for field in fields if field["name"] == KEY_FIELD for key in " ".join(field["values"]).split()]

    async def _mentions(self, ticket: Ticket, key: str) -> bool:
        return any(key in keys_in(text) for _, text in await self._messages(ticket))

    async def _messages(self, ticket: Ticket) -> list[tuple[dict[str, Any], str]]:
        rows = await self._history(await self._merged_into([ticket.ref]), "Create", "Correspond")
        bodies: dict[str, str] = {}
        for batch in _batches([row["id"] for row in rows]):
            # Conditions on one field are alternatives. Files are left out, as their content can be huge.
            wanted = [{"field": "TransactionId", "value": id} for id in batch]
            wanted += [{"field": "ContentType", "value": kind} for kind in ("text/plain", "text/html")]
            wanted += [{"field": "Filename", "operator": "IS", "value": "NULL"}, {"field": "Filename", "value": ""}]
            params = {"fields": "Content,ContentType,TransactionId", "orderby": "id"}
            async for part in self._rows(f"ticket/{ticket.ref}/attachments", params, wanted):
                bodies.setdefault(str(part["TransactionId"]), _text(part))
        return [(row, bodies.get(row["id"], "")) for row in rows]

    async def _history(self, ids: Iterable[str], *types: str) -> list[dict[str, Any]]:
        """Asked as a query: `/history` has empty pages in the middle, where it hides internal notes."""
        query = f"ObjectType = 'RT::Ticket' AND {_any('ObjectId', ids)} AND {_any('Type', types)}"
        fields = {"fields": "Type,Creator,Created,ObjectId", "fields[Creator]": "EmailAddress,RealName"}
        rows = self._rows("transactions", {**fields, "query": query, "orderby": "id", "order": "ASC"})
        return [row async for row in rows if row["Type"] in types]

    async def _merged_into(self, ids: list[str]) -> dict[str, str]:
        """Each of these tickets, and each that was merged into one, with the one that it now is."""
        found = {id: id for id in ids}
        for batch in _batches(ids):
            rows = self._rows("tickets", {"query": _any("EffectiveId", batch), "fields": "EffectiveId"})
            found |= {str(row["id"]): row["EffectiveId"] async for row in rows if row["EffectiveId"] in batch}
        return found

    async def _rows(self, path: str, params: Params, body: Any = None) -> AsyncIterator[dict[str, Any]]:
        """A limited account is given no total and no next link, so only a short page ends a list."""
        for number in range(1, PAGE_LIMIT):
            page = await self._http.read(f"{API}/{path}", {**params, "per_page": PAGE, "page": number}, body=body)
            for row in page.body["items"]:
                yield row
            if number >= page.body["pages"] if page.body.get("pages") else len(page.body["items"]) < PAGE:
                return
        raise HttpError("its pages do not end")

    def _url(self, id: str) -> str:
        return f"{self._http.base_url}/SelfService/Display.html?id={id}"


def _quoted(value: str) -> str:
    return "'" + value.replace("\\", "").replace("'", "\\'") + "'"


def _any(field: str, values: Iterable[str]) -> str:
    return "(" + " OR ".join(f"{field} = {_quoted(str(value))}" for value in values) + ")"


def _batches(ids: list[str]) -> list[list[str]]:
    return [ids[start : start + LIST_LIMIT] for start in range(0, len(ids), LIST_LIMIT)]


def _keyed(values: Mapping[str, Any], keys: str) -> dict[str, Any]:
    return {**values, "CustomFields": {**values.get("CustomFields", {}), KEY_FIELD: keys}}


def _text(part: dict[str, Any]) -> str:
    if part["ContentType"] != "text/html":
        return str(part["Content"])
    from bs4 import BeautifulSoup
    from markdownify import markdownify

    try:
        return markdownify(part["Content"], escape_asterisks=False, escape_underscores=False, strip=["img"])
    except Exception:  # One odd e-mail must not make the whole ticket unreadable.
        return BeautifulSoup(part["Content"], "lxml").get_text(" ")


def _links(record: dict[str, Any]) -> set[str]:
    """RT offers a link only for what the account has the right to do."""
    return {link["ref"] for link in record["_hyperlinks"]}


def _right(name: str, held: bool) -> Finding:
    return proof(held, f"The account has {name}.", f"The account lacks {name}.", f"Grant {name} on the queue.")

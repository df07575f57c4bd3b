"""ServiceNow incidents. It skips, with status 200, any column that the account may not write."""

from collections.abc import AsyncIterator, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from tools.findings import Finding
from tools.http import Http, HttpError, UnclearWrite
from tools.tickets.desk import LIST_LIMIT, Author, Comment, Moved, Ticket
from tools.tickets.marks import defused, keys_in, marked, plain, read_comment, relayed
from tools.tickets.numbering import Numbering
from tools.tickets.servicenow_journal import Journal, as_entry, moment, with_ids
from tools.tickets.servicenow_table import Row, Table
from tools.tickets.system import closed_for_good, proof

COLUMNS = "sys_id,sys_class_name,number,short_description,state,sys_updated_on,caller_id"
ANY_ZONE = timedelta(hours=15)  # A time in a query may be read in the account's zone.
# A move's key rides in a comment, with one of these after it.
CLOSING, REOPENING = ".close", ".reopen"


@dataclass(frozen=True)
class Instance:
    portal: str
    resolved_state: str
    reopened_state: str
    final_states: Collection[str]
    close_code: str
    create_fields: Mapping[str, Any]
    close_fields: Mapping[str, Any]


class ServiceNow:
    name = "ServiceNow"
    account_shape = r"[0-9a-f]{32}"
    connection_fix = (
        "Check SERVICENOW_URL, the credentials, and that their user has the itil role. "
        "OAuth needs the client credentials grant turned on. Wake a developer instance."
    )

    def __init__(self, http: Http, instance: Instance) -> None:
        self.numbering = Numbering("INC", 7)
        self._portal = f"{http.base_url}/{instance.portal}"
        self._instance = instance
        self._not_open = [instance.resolved_state, *instance.final_states]
        self._incidents, self._users, self._journal = Table(http, "incident"), Table(http, "sys_user"), Journal(http)

    async def ping(self) -> None:
        await self._incidents.sample("active=true", "sys_id")

    async def accounts(self, email: str) -> set[str] | None:
        def fits(row: Row) -> bool:
            return row["email"].lower() == email and row["active"] == "true"

        # `=` is documented as minding case, and LIKE is not. Only the latter reads the whole table.
        for operator in "=", "LIKE":
            rows = self._users.rows(f"email{operator}{email}^active=true", "sys_id,email,active", fits)
            if found := {row["sys_id"] async for row in rows}:
                return found
        return set() if await self._sees_users() else None

    async def tickets(self, account: str, include_closed: bool) -> list[Ticket]:
        still_open = "" if include_closed else f"^stateNOT IN{','.join(self._not_open)}"
        query, tickets = f"caller_id={account}{still_open}^ORDERBYDESCsys_updated_on", []
        async for row in self._incidents.rows(query, COLUMNS, lambda row: row["caller_id"] == account):
            if _is_incident(row) and (include_closed or row["state"] not in self._not_open):
                tickets.append(self._ticket(row))
            if len(tickets) == LIST_LIMIT:
                break
        return tickets

    async def ticket(self, id: str) -> Ticket | None:
        row = await anext(self._incidents.rows(f"number={id}", COLUMNS, lambda row: row["number"] == id), None)
        return self._ticket(row) if row and _is_incident(row) else None

    async def comments(self, ticket: Ticket) -> list[Comment]:
        row = await self._current(ticket, "description,sys_created_on,caller_id")
        caller = (await self._users.row(row["caller_id"], "user_name") if row["caller_id"] else None) or Row({})
        name, text = row.shown("caller_id"), plain(row["description"])
        comments = [Comment(id="request", author=name, text=text, at=moment(row, "sys_created_on"), own=True)]
        for id, entry in with_ids(await self._journal.entries(ticket)):
            own = bool(entry.user_name) and entry.user_name == caller["user_name"]
            comment = read_comment(id, name if own else entry.user_name, entry.text, entry.at, own=own)
            if not (comment.own and any(key.endswith((CLOSING, REOPENING)) for key in keys_in(entry.text))):
                comments.append(comment)
        return comments

    async def create(self, author: Author, title: str, description: str, key: str) -> Ticket:
        # The key is in the description too, in case the account may not write `correlation_id`.
        title, text = (defused(each, r"^\s*javascript:") for each in (title, as_entry(marked(description, key))))
        values = {"caller_id": author.account, "short_description": title, "description": text, "correlation_id": key}
        return self._ticket(await self._incidents.insert({**self._instance.create_fields, **values}, COLUMNS))

    async def comment(self, ticket: Ticket, author: Author, text: str, key: str) -> None:
        if (await self._current(ticket, "state"))["state"] in self._instance.final_states:
            raise closed_for_good()
        await self._incidents.update(ticket.ref, {"comments": as_entry(relayed(author, text, key))})
        try:
            arrived = await self.written(ticket, key)
        except HttpError as error:
            raise UnclearWrite("the comment cannot be read back") from error
        if not arrived:
            raise UnclearWrite("the comment was skipped")

    async def move(self, ticket: Ticket, author: Author, open: bool, key: str) -> Moved:
        # The portal enforces these two rules, and the Table API may not.
        row = await self._current(ticket, "state,major_incident_state")
        if row["state"] in self._instance.final_states or row["major_incident_state"] == "accepted":
            return "impossible"
        values: dict[str, Any] = {"state": self._instance.reopened_state}
        if not open:
            closing = {"close_code": self._instance.close_code, "close_notes": "Closed by the caller in Slack."}
            values = {**closing, **self._instance.close_fields, "state": self._instance.resolved_state}
        wish, suffix = ("Please reopen this.", REOPENING) if open else ("Please close this.", CLOSING)
        try:
            await self._incidents.update(
                ticket.ref, {**values, "comments": as_entry(relayed(author, wish, key + suffix))}
            )
        except HttpError as error:
            if error.status != 403:
                raise
            return "needs_fields" if "Data Policy" in str(error.body) else "impossible"
        return "done"

    async def created(self, author: Author, key: str) -> Ticket | None:
        columns, query = (
            f"{COLUMNS},correlation_id,description",
            f"caller_id={author.account}^ORDERBYDESCsys_created_on",
        )
        examined = 0
        async for row in self._incidents.rows(query, columns, lambda row: row["caller_id"] == author.account):
            if key in (row["correlation_id"], *keys_in(row["description"])):
                return self._ticket(row)
            if (examined := examined + 1) == LIST_LIMIT:
                break
        keyed = self._incidents.rows(f"correlation_id={key}", columns, lambda row: row["correlation_id"] == key)
        return await anext((self._ticket(row) async for row in keyed), None)

    async def written(self, ticket: Ticket, key: str) -> bool:
        keys = {key for entry in await self._journal.entries(ticket) for key in keys_in(entry.text)}
        if key + (REOPENING if ticket.open else CLOSING) in keys:
            return True
        if key + (CLOSING if ticket.open else REOPENING) in keys:
            raise HttpError("it either skipped the change of state, or someone has undone it")
        return key in keys

    async def stamps(self, since: datetime, watched: Collection[str]) -> dict[str, str]:
        query = f"sys_updated_on>={since - ANY_ZONE:%Y-%m-%d %H:%M:%S}^ORDERBYDESCsys_updated_on"
        stamps: dict[str, str] = {}
        async for row in self._incidents.rows(query, "sys_id,sys_updated_on", lambda row: bool(row["sys_updated_on"])):
            if moment(row, "sys_updated_on") < since:
                break
            stamps.setdefault(row["sys_id"], row["sys_updated_on"])
        return stamps

    async def examine(self, ticket: Ticket | None) -> AsyncIterator[Finding]:
        fix = "Give the user read access to sys_user and its email column."
        yield proof(await self._sees_users(), "The account can read users.", "It sees no one's address.", fix)
        for column in "caller_id", "number", "correlation_id":
            dropped = await self._incidents.sample(f"{column}={'0' * 32}", "sys_id")
            fix = f"Let the user query incident.{column}."
            yield proof(not dropped, f"It can query by {column}.", f"A condition on {column} is ignored.", fix)
        rows = await self._incidents.sample("ORDERBYDESCsys_updated_on", "sys_updated_on")
        times, fix = [row["sys_updated_on"] for row in rows], "Give it the itil role, and query access to that column."
        in_order = times and all(times) and times == sorted(times, reverse=True)
        yield proof(in_order, "It can list the latest changes.", "It cannot list incidents by sys_updated_on.", fix)
        if ticket:
            yield await self._examine_journal(ticket)

    async def _examine_journal(self, ticket: Ticket) -> Finding:
        if await self._journal.stored(ticket):
            return Finding("ok", "It can read the journal.")
        if await self._journal.shown(ticket):
            fix = "Give the user read access to sys_journal_field, for rows whose element is comments."
            return Finding("warning", "It cannot read the journal, so comments have no author or time.", fix)
        return Finding(
            "warning", f"{ticket.id} has no comment to test the journal with.", "Add one, and run this again."
        )

    async def _sees_users(self) -> bool:
        """Everyone may read their own row, so it takes two."""
        return sum(bool(row["email"]) for row in await self._users.sample("active=true^emailISNOTEMPTY", "email")) > 1

    async def _current(self, ticket: Ticket, columns: str) -> Row:
        if row := await self._incidents.row(ticket.ref, columns):
            return row
        raise HttpError("it no longer shows the incident", 404)

    def _ticket(self, row: Row) -> Ticket:
        return Ticket(
            id=row["number"],
            ref=row["sys_id"],
            title=row["short_description"],
            status=row.shown("state"),
            open=row["state"] not in self._not_open,
            updated=moment(row, "sys_updated_on"),
            url=f"{self._portal}?id=ticket&table=incident&sys_id={row['sys_id']}",
            owners=frozenset(filter(None, [row["caller_id"]])),
        )


def _is_incident(row: Row) -> bool:
    """A table that extends `incident`, perhaps another department's, answers under its name too."""
    return row["sys_class_name"] in ("incident", "")

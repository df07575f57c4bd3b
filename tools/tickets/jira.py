"""Jira Service Management Cloud. Requests are raised through its own API, and all else goes through the platform's."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import structlog

from tools.findings import Finding
from tools.http import Http, HttpError, Params, Reply
from tools.tickets.desk import LIST_LIMIT, Author, Comment, Moved, Ticket
from tools.tickets.jira_text import from_document, to_document, to_wiki
from tools.tickets.marks import keys_in, marked, plain, read_comment, relayed
from tools.tickets.numbering import Numbering
from tools.tickets.system import proof

log = structlog.get_logger()

API, DESK_API = "/rest/api/3", "/rest/servicedeskapi"
FIELDS = ["summary", "updated", "project"]
PERMISSIONS = {
    "BROWSE_PROJECTS": "Browse projects",
    "CREATE_ISSUES": "Create issues",
    "ADD_COMMENTS": "Add comments",
    "TRANSITION_ISSUES": "Transition issues",
    "EDIT_ISSUES": "Edit issues",
    "USER_PICKER": "Browse users and groups",
}
UNINDEXED = 50  # How far on either side of the newest indexed number an issue may be unknown to search.
UNUSED_IN_A_ROW = 5  # A failed create uses up a number.


@dataclass(frozen=True)
class Project:
    site: str
    key: str
    request_type: str
    close_by: Sequence[str]
    reopen_by: Sequence[str]
    trust_hidden_email: bool
    create_fields: Mapping[str, Any]
    close_fields: Mapping[str, Any]


class Jira:
    name = "Jira"
    account_shape = r"[A-Za-z0-9:_-]+"
    connection_fix = (
        "Check JIRA_PROJECT, JIRA_REQUEST_TYPE_ID, the credentials and their scopes. "
        "OAuth and scoped tokens work only with JIRA_API_URL."
    )

    def __init__(self, http: Http, project: Project) -> None:
        self.numbering = Numbering(f"{project.key}-")
        self._http = http
        self._project = project
        self._desk_id: str | None = None
        self._just_written: deque[int] = deque(maxlen=50)

    async def ping(self) -> None:
        """Most reads treat bad credentials as no credentials, and find nothing. This one refuses them."""
        await self._http.get(f"{API}/myself")

    async def accounts(self, email: str) -> set[str] | None:
        # This matches the beginnings of addresses and of display names, which people choose themselves.
        hits = await self._http.get(f"{API}/user/search", {"query": email, "maxResults": 100})
        people = [hit for hit in hits if hit.get("accountType") in ("atlassian", "customer")]
        if exact := {hit["accountId"] for hit in people if (hit.get("emailAddress") or "").lower() == email}:
            return exact
        hidden = [hit for hit in people if not hit.get("emailAddress") and email not in hit["displayName"].lower()]
        if hidden:
            return {hit["accountId"] for hit in hidden} if self._project.trust_hidden_email else None
        await self.ping()
        return None if "USER_PICKER" in await self._lacking() else set()

    async def tickets(self, account: str, include_closed: bool) -> list[Ticket]:
        still_open = "" if include_closed else " AND statusCategory != Done"
        issues = await self._search(f'reporter = "{account}"{still_open} ORDER BY updated DESC', FIELDS, LIST_LIMIT)
        return [ticket for ticket in await asyncio.gather(*map(self._request, issues)) if ticket]

    async def ticket(self, id: str) -> Ticket | None:
        issue = await self._http.find(f"{API}/issue/{id}", {"fields": ",".join(FIELDS)})
        if issue is None:
            await self.ping()
        return await self._request(issue) if issue else None

    async def comments(self, ticket: Ticket) -> list[Comment]:
        issue, request = await asyncio.gather(
            self._http.get(f"{API}/issue/{ticket.ref}", {"fields": "description,created,reporter"}),
            self._http.get(f"{DESK_API}/request/{ticket.ref}"),
        )
        fields = issue["fields"]
        # Where the portal hides the description, staff may keep notes in it.
        in_portal = any(field["fieldId"] == "description" for field in request.get("requestFieldValues") or [])
        text = plain(from_document(fields.get("description"))) if in_portal else ticket.title
        asker = (fields.get("reporter") or {}).get("displayName")
        comments = [Comment(id="request", author=asker, text=text, at=fields["created"], own=True)]
        async for row in self._comment_rows(ticket):
            if row.get("jsdPublic") is True and not row.get("visibility"):
                by, text = row.get("author") or {}, from_document(row["body"])
                own = by.get("accountId") in ticket.owners
                comments.append(read_comment(row["id"], by.get("displayName"), text, row["created"], own=own))
        return comments

    async def create(self, author: Author, title: str, description: str, key: str) -> Ticket:
        values = {**self._project.create_fields, "summary": title, "description": to_wiki(marked(description, key))}
        request = {
            "serviceDeskId": await self._service_desk(),
            "requestTypeId": self._project.request_type,
            "raiseOnBehalfOf": author.account,
            "requestFieldValues": values,
        }
        made = (await self._http.write("POST", f"{DESK_API}/request", request)).body
        self._just_written.append(int(made["issueId"]))
        return self._ticket(made, title, datetime.now(UTC))

    async def comment(self, ticket: Ticket, author: Author, text: str, key: str) -> None:
        public = {"key": "sd.public.comment", "value": {"internal": False}}
        body = {"body": to_document(relayed(author, text, key)), "properties": [public]}
        await self._http.write("POST", f"{API}/issue/{ticket.ref}/comment", body)

    async def move(self, ticket: Ticket, author: Author, open: bool, key: str) -> Moved:
        ways = await self._ways(ticket, open)
        if len(ways) != 1:
            log.warning("no_single_transition", key=key, transitions=len(ways))
            return "impossible"
        fields, lacking = self._screen(ways[0], open)
        if lacking:
            return "needs_fields"
        mark = {"key": f"deskhand.{key}", "value": {"account": author.account}}
        body = {"transition": {"id": ways[0]["id"]}, "fields": fields, "properties": [mark]}
        self._just_written.append(int(ticket.ref))
        try:
            await self._http.write("POST", f"{API}/issue/{ticket.ref}/transitions", body)
        except HttpError as error:
            if error.status != 400:
                raise
            return "needs_fields" if (error.body or {}).get("errors") else "impossible"
        return "done"

    async def created(self, author: Author, key: str) -> Ticket | None:
        async for issue in self._newest(author, [*FIELDS, "description"]):
            if key in keys_in(from_document(issue["fields"].get("description"))):
                request = await self._http.get(f"{DESK_API}/request/{issue['id']}")
                return self._ticket(request, issue["fields"]["summary"], issue["fields"]["updated"])
        return None

    async def written(self, ticket: Ticket, key: str) -> bool:
        if await self._http.find(f"{API}/issue/{ticket.ref}/properties/deskhand.{key}"):
            return True
        return any([key in keys_in(from_document(row["body"])) async for row in self._comment_rows(ticket)])

    async def stamps(self, since: datetime, watched: Collection[str]) -> dict[str, str]:
        # A bare number is milliseconds. A quoted date would be read in the account's time zone.
        issues = await self._search(f"updated >= {int(since.timestamp() * 1000)} ORDER BY updated DESC", ["updated"])
        return {issue["id"]: issue["fields"]["updated"] for issue in issues}

    async def examine(self, ticket: Ticket | None) -> AsyncIterator[Finding]:
        path = f"{DESK_API}/servicedesk/{await self._service_desk()}/requesttype/{self._project.request_type}/field"
        lacking = ", ".join(PERMISSIONS[name] for name in await self._lacking())
        fix = "Grant them in the project's permission scheme, or under global permissions."
        yield proof(not lacking, "The account has the permissions.", f"The account lacks: {lacking}.", fix)
        form = await self._http.get(path)
        fix = "Make it an agent in the project's Service Desk Team role."
        yield proof(form.get("canRaiseOnBehalfOf"), "It is an agent.", "It cannot raise requests for others.", fix)
        required = {field["fieldId"]: field["required"] for field in form["requestTypeFields"]}
        sent = {"summary", "description", *self._project.create_fields}
        unfit = ", ".join(
            sorted((sent - required.keys()) | {name for name in required.keys() - sent if required[name]})
        )
        fix = "The form needs summary and description. Give its other required fields in TICKET_CREATE_FIELDS."
        yield proof(not unfit, "The request type fits.", f"The request type lacks or requires: {unfit}.", fix)
        if ticket:
            yield await self._examine_workflow(ticket)

    async def _examine_workflow(self, ticket: Ticket) -> Finding:
        verb, ways = "close" if ticket.open else "reopen", await self._ways(ticket, not ticket.open)
        names = ", ".join(way["name"] for way in ways) or "none"
        if len(ways) != 1:
            fix = f"Name the right one in JIRA_{verb.upper()}_TRANSITIONS, or add one to the workflow."
            return Finding("warning", f"There is no single way to {verb} {ticket.id}: {names}.", fix)
        if lacking := ", ".join(self._screen(ways[0], not ticket.open)[1]):
            fix = "Give them in TICKET_CLOSE_FIELDS, or make them optional."
            return Finding("warning", f"The transition {names} requires: {lacking}.", fix)
        return Finding("ok", f"The transition {names} would {verb} {ticket.id}.")

    async def _request(self, issue: dict[str, Any]) -> Ticket | None:
        """An issue with no request type is staff's own work, which its reporter cannot see in the portal either."""
        fields = issue["fields"]
        if fields["project"]["key"] != self._project.key:  # An old key answers for an issue that has moved.
            return None
        request = await self._http.find(f"{DESK_API}/request/{issue['id']}")
        if not (request and request.get("requestTypeId")):
            return None
        return self._ticket(request, fields["summary"], fields["updated"])

    def _ticket(self, request: dict[str, Any], title: str, updated: datetime | str) -> Ticket:
        # Behind the gateway a link may name the gateway, which people cannot open.
        page = request.get("_links", {}).get("web", "").partition("/servicedesk/customer/")[2]
        page = page or f"portal/{request['serviceDeskId']}/{request['issueKey']}"
        return Ticket(
            id=request["issueKey"],
            ref=request["issueId"],
            title=title,
            status=request["currentStatus"]["status"],
            open=request["currentStatus"]["statusCategory"] != "DONE",
            updated=updated,
            url=f"{self._project.site}/servicedesk/customer/{page}",
            owners=frozenset(filter(None, [(request.get("reporter") or {}).get("accountId")])),
        )

    async def _newest(self, author: Author, fields: list[str]) -> AsyncIterator[dict[str, Any]]:
        """The person's latest issues, and then those too new for search, which are fetched by counting upward."""
        indexed = await self._search("ORDER BY key DESC", ["project"], UNINDEXED)
        for issue in await self._search(f'reporter = "{author.account}" ORDER BY created DESC', fields, LIST_LIMIT):
            yield issue
        numbers = {int(issue["key"].rpartition("-")[2]) for issue in indexed}
        newest = last = max(numbers, default=0)
        for number in sorted(set(range(max(1, newest - UNINDEXED + 1), newest + UNINDEXED)) - numbers):
            if number > last + UNUSED_IN_A_ROW:
                return
            if issue := await self._http.find(f"{API}/issue/{self.numbering.id(number)}", {"fields": ",".join(fields)}):
                last = max(last, number)
                yield issue
        raise HttpError("its search is too far behind")

    async def _search(self, clause: str, fields: list[str], limit: int | None = None) -> list[dict[str, Any]]:
        jql = f'project = "{self._project.key}" {"" if clause.startswith("ORDER") else "AND "}{clause}'
        query = {"jql": jql, "fields": fields, "maxResults": limit or 100, "reconcileIssues": list(self._just_written)}
        issues: list[dict[str, Any]] = []
        async for page in self._http.pages(f"{API}/search/jql", body=query, following=_next_issues):
            issues += page["issues"]
            if limit and len(issues) >= limit:
                break
        if not issues:
            await self.ping()
        return issues[:limit]

    async def _comment_rows(self, ticket: Ticket) -> AsyncIterator[dict[str, Any]]:
        path = f"{API}/issue/{ticket.ref}/comment"
        async for page in self._http.pages(path, {"orderBy": "created", "maxResults": 100}, following=_next_comments):
            for row in page["comments"]:
                yield row

    async def _ways(self, ticket: Ticket, open: bool) -> list[dict[str, Any]]:
        """The first transition named in the settings, or else all that lead the right way: "Cancel" finishes too."""
        offered = await self._http.get(f"{API}/issue/{ticket.ref}/transitions", {"expand": "transitions.fields"})
        ways = [way for way in offered["transitions"] if (way["to"]["statusCategory"]["key"] != "done") == open]
        names = self._project.reopen_by if open else self._project.close_by
        return [way for name in names for way in ways if way["name"].lower() == name.lower()][:1] or ways

    def _screen(self, way: dict[str, Any], open: bool) -> tuple[dict[str, Any], list[str]]:
        """The values for a transition's screen, and the required fields that still lack one."""
        screen = way.get("fields") or {}
        values = {name: value for name, value in self._project.close_fields.items() if name in screen and not open}
        needed = (name for name, field in screen.items() if field["required"] and not field.get("hasDefaultValue"))
        return values, [name for name in needed if name not in values]

    async def _service_desk(self) -> str:
        if self._desk_id is None:
            async for page in self._http.pages(f"{DESK_API}/servicedesk", following=_next_desks):
                for desk in page["values"]:
                    if desk["projectKey"] == self._project.key:
                        self._desk_id = desk["id"]
        if self._desk_id is None:
            raise HttpError("it shows no service project with the key in JIRA_PROJECT")
        return self._desk_id

    async def _lacking(self) -> list[str]:
        asked = {"projectKey": self._project.key, "permissions": ",".join(PERMISSIONS)}
        held = (await self._http.get(f"{API}/mypermissions", asked))["permissions"]
        return [name for name in PERMISSIONS if not held.get(name, {}).get("havePermission")]


def _next_issues(reply: Reply) -> Params | None:
    token = reply.body.get("nextPageToken")
    return {"nextPageToken": token} if token and not reply.body.get("isLast") else None


def _next_comments(reply: Reply) -> Params | None:
    reached = reply.body["startAt"] + len(reply.body["comments"])
    return {"startAt": reached} if reached < reply.body["total"] else None


def _next_desks(reply: Reply) -> Params | None:
    return None if reply.body["isLastPage"] else {"start": reply.body["start"] + reply.body["size"]}

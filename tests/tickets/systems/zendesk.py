"""A stand-in for Zendesk Support."""

import html
import re
from datetime import UTC, datetime

from tests.support.openapi import Spec
from tests.tickets.systems.served import Hosted, Refusal

API = "/api/v2"
UNLISTED = ["page[size]", "page[after]", "sort", "metadata", f"GET {API}/users/{{id}}/tickets/requested"]
STATUSES = {"open": "open", "resolved": "solved", "final": "closed"}


class Zendesk(Hosted):
    def __init__(self):
        super().__init__()
        self.specs = [Spec("zendesk-support", unlisted=UNLISTED)]
        self.service.traits["role"] = self.agent.traits["role"] = "agent"
        self.sorts, self.knows_email_keyword, self.required_field = True, True, None
        self.routes = {
            f"GET {API}/users/me": lambda *_: {"user": self._user(self.service)},
            f"GET {API}/users/search": self._users,
            f"GET {API}/users/(\\d+)": lambda _, __, id: {"user": self._user(self._by_id(id))},
            f"GET {API}/users/(\\d+)/identities": self._identities,
            f"GET {API}/users/(\\d+)/tickets/requested": self._requested,
            f"GET {API}/tickets": self._list,
            f"GET {API}/tickets/show_many": self._many,
            f"GET {API}/tickets/(\\d+)": lambda _, __, number: {"ticket": self._ticket(self.found(number))},
            f"GET {API}/tickets/(\\d+)/comments": self._comments,
            f"GET {API}/tickets/(\\d+)/audits": lambda q, _, n: self._paged("audits", self._audits(self.found(n)), q),
            f"POST {API}/tickets": self._create,
            f"PUT {API}/tickets/(\\d+)": self._update,
        }

    @property
    def settings(self):
        return {
            "ticket_system": "zendesk",
            "zendesk_url": self.url,
            "zendesk_client_id": "deskhand",
            "zendesk_client_secret": "right",
            "zendesk_brand_id": 1,
            "zendesk_assignee_id": self.agent.number,
        }

    async def judge(self, request):
        """The file mistakes an update's `{id, value}` pairs for definitions of fields."""
        faults = await super().judge(request)
        return [fault for fault in faults if not re.search(r"^PUT .*(\.custom_fields\[|no field value$)", fault)]

    def _paged(self, name, rows, query):
        rows, following = self.page(rows, query.get("page[after]"))
        meta = {"has_more": bool(following), "after_cursor": str(following or 0)}
        return {name: rows, "meta": meta, "links": {"next": f"{self.url}{API}/filled-even-on-the-last-page"}}

    def _by_id(self, id):
        for user in self.users:
            if user.number == int(id):
                return user
        raise Refusal(404)

    def _user(self, user):
        ours = {"id": user.number, "email": user.email, "name": user.name, "role": "end-user", "suspended": False}
        return (
            self.example("GET", f"{API}/users/me").get("user", {}) | ours | {"ticket_restriction": None} | user.traits
        )

    def _users(self, query, _):
        text = query["query"].removeprefix("email:" if self.knows_email_keyword else "").strip('"')
        users = [] if self.service.traits.get("ticket_restriction") else self.users
        return {"users": [self._user(u) for u in users if text in f"{u.email} {u.name} {u.traits}".lower()]}

    def _identities(self, query, _, id):
        user = self._by_id(id)
        addresses = {user.email: True, **user.traits.get("also", {})}
        rows = [{"type": "email", "value": value, "verified": verified} for value, verified in addresses.items()]
        return self._paged("identities", rows, query)

    def _ticket(self, record):
        return self.example("GET", f"{API}/tickets/1").get("ticket", {}) | {
            "id": record.number,
            "subject": record.title,
            "description": record.entries[0].text,
            "is_public": any(entry.public for entry in record.entries),
            "requester_id": record.owner.number,
            "status": STATUSES[record.state],
            "updated_at": _time(record.updated),
            "brand_id": 1 if record.ours else 2,
            "assignee_id": record.traits.get("assignee_id"),
            "external_id": record.traits.get("external_id"),
            "custom_fields": record.traits.get("custom_fields", [{"id": 5, "value": None}]),
        }

    def _requested(self, query, _, id):
        return self._paged(
            "tickets", [self._ticket(r) for r in self.records.values() if r.owner.number == int(id)], query
        )

    def _list(self, query, _):
        rows = [r for r in self.records.values() if query.get("external_id") in (None, r.traits.get("external_id"))]
        if self.sorts and query.get("sort") == "-updated_at":
            rows.sort(key=lambda record: record.updated, reverse=True)
        return self._paged("tickets", [self._ticket(record) for record in rows], query)

    def _many(self, query, _):
        return {"tickets": [self._ticket(self.found(number)) for number in query["ids"].split(",")[:100]]}

    def _comments(self, query, _, number):
        example = self.example("GET", f"{API}/tickets/1/comments").get("comments", [{}])[0]
        rows = [
            example
            | {"id": entry.number, "author_id": entry.by.number, "created_at": _time(entry.at), "public": entry.public}
            | {"body": entry.text, "plain_body": entry.text}
            for entry in self.found(number).entries
        ]
        return self._paged("comments", rows, query) | {"users": [self._user(user) for user in self.users]}

    def _audits(self, record):
        return record.traits.setdefault("audits", [{"metadata": {"custom": {}}, "events": []} for _ in range(2)])

    def _create(self, _, body):
        new = body["ticket"]
        text, public = _text(new["comment"]), new["comment"].get("public", True)
        record = self.file(self._by_id(new["requester_id"]), _expanded(new["subject"]), text, public, **new)
        record.entries[0].by, record.ours = (
            self._by_id(new.get("submitter_id", self.service.number)),
            new["brand_id"] == 1,
        )
        return {"ticket": self._ticket(record)}

    def _update(self, _, body, number):
        record, changes, events = self.found(number), body["ticket"], []
        self._validate(record, changes)
        record.traits |= changes
        state = {status: state for state, status in STATUSES.items()}.get(changes.get("status"))
        if comment := changes.get("comment"):
            by = self._by_id(comment.get("author_id", self.service.number))
            self.add(record, by, _text(comment), comment.get("public", record.entries[0].public))
            events.append({"type": "Comment"})
            state = state or ("open" if by is record.owner else None)
        if state not in (None, record.state) and not self.refuses_moves:  # A trigger can put the status back.
            record.state, record.updated = state, datetime.now(UTC)
            events.append({"type": "Change", "field_name": "status"})
        self._audits(record).append({"metadata": {"custom": changes.get("metadata", {})}, "events": events})
        return {"ticket": self._ticket(record)}

    def _validate(self, record, changes):
        if "safe_update" in changes and changes["updated_stamp"] != _time(record.updated):
            raise Refusal(409)
        if record.state == "final":
            raise Refusal(422, error="RecordInvalid", details={"status": [{"description": "VENDOR-TEXT"}]})
        after = self._ticket(record) | changes
        filled = {field["id"] for field in after["custom_fields"] if field["value"]} | {None}
        solving = changes.get("status") == "solved" and record.state == "open"
        if solving and not (after["assignee_id"] and self.required_field in filled):
            raise Refusal(422, error="RecordInvalid", details={"base": [{"description": "VENDOR-TEXT"}]})


def _expanded(text):
    return re.sub(r"\{\{.*?\}\}|\{%.*?%\}", "MARKUP-RAN", text)


def _text(comment):
    rendered = re.sub(r"<.*?>", "MARKUP-RAN", re.sub(r"\s+", " ", comment["html_body"]).replace("<br>", "\n"))
    return html.unescape(_expanded(rendered).replace("&nbsp;", "&amp;nbsp;"))


def _time(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"

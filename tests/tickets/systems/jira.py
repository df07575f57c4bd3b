"""A stand-in for Jira Service Management behind Atlassian's gateway."""

import re

from tests.support.openapi import Spec
from tests.tickets.systems.served import Hosted, Refusal

GATEWAY = "/ex/jira/cloud-1"
API, DESK = f"{GATEWAY}/rest/api/3", f"{GATEWAY}/rest/servicedeskapi"
JQL = re.compile(
    r'project = "(?P<project>\w+)"(?: AND reporter = "(?P<reporter>[\w:-]+)")?(?P<open> AND statusCategory != Done)?'
    r"(?: AND updated >= (?P<since>\d+))? ORDER BY (?P<order>updated|created|key) DESC"
)


class Jira(Hosted):
    def __init__(self):
        super().__init__()
        self.specs = [Spec("jira-platform-v3", GATEWAY), Spec("jira-service-management", GATEWAY)]
        self.lacks, self.unindexed, self.form = set(), set(), {"summary": True, "description": False}
        self.ways = {"Cancel request": "resolved", "Resolve this issue": "resolved", "Back to work": "open"}
        self.screen, self.reads_markup = {}, True
        self.routes = {
            f"GET {API}/myself": lambda *_: self._user(self.service),
            f"GET {API}/mypermissions": self._permissions,
            f"GET {API}/user/search": self._users,
            f"POST {API}/search/jql": self._search,
            f"GET {API}/issue/(?:IT-|9)(\\d+)": lambda q, _, n: self._issue(self.found(n), q["fields"].split(",")),
            f"GET {API}/issue/9(\\d+)/comment": self._comments,
            f"POST {API}/issue/9(\\d+)/comment": self._comment,
            f"GET {API}/issue/9(\\d+)/transitions": self._transitions,
            f"POST {API}/issue/9(\\d+)/transitions": self._transition,
            f"GET {API}/issue/9(\\d+)/properties/(.+)": self._property,
            f"GET {DESK}/servicedesk": self._desks,
            f"GET {DESK}/servicedesk/3/requesttype/25/field": self._form,
            f"GET {DESK}/request/9(\\d+)": lambda _, __, number: self._request(self.found(number)),
            f"POST {DESK}/request": self._create,
        }

    @property
    def settings(self):
        return {
            "ticket_system": "jira",
            "jira_url": f"{self.url}/site/",
            "jira_api_url": self.url + GATEWAY,
            "jira_project": "IT",
            "jira_request_type_id": 25,
            "jira_client_id": "deskhand",
            "jira_client_secret": "right",
            "jira_token_url": f"{self.url}/oauth/token",
        }

    def admit(self, request):
        """A bad credential counts as none, and searches and issues allow that."""
        self.anonymous = request.headers["Authorization"] not in ("Bearer granted", "Basic ZGVza2hhbmQ6cmlnaHQ=")
        if self.anonymous and "search" not in request.path:
            raise Refusal(404 if "/issue/" in request.path else 401)

    def _user(self, user):
        email = None if user.traits.get("hidden") else user.email
        ours = {"accountId": f"qm:{user.number}", "displayName": user.name, "emailAddress": email, "active": True}
        return self.example("GET", f"{API}/myself") | ours | {"accountType": user.traits.get("type", "customer")}

    def _permissions(self, query, _):
        return {
            "permissions": {
                name: {"havePermission": name not in self.lacks} for name in query["permissions"].split(",")
            }
        }

    def _users(self, query, _):
        if self.anonymous or "USER_PICKER" in self.lacks:
            return []
        start = query["query"].lower()
        return [self._user(u) for u in self.users if u.email.lower().startswith(start) or u.name.startswith(start)]

    def _search(self, _, body):
        if not (jql := JQL.fullmatch(body["jql"])):
            raise Refusal(400)
        fresh = {int(str(id)[1:]) for id in body["reconcileIssues"]}
        rows = [
            record
            for record in self.records.values()
            if record.ours
            and jql["project"] == "IT"
            and not (self.anonymous or "BROWSE_PROJECTS" in self.lacks or record.number in self.unindexed - fresh)
            and jql["reporter"] in (None, f"qm:{record.owner.number}")
            and not (jql["open"] and record.state != "open")
            and record.updated.timestamp() * 1000 >= int(jql["since"] or 0)
        ]
        rows.sort(key=lambda record: record.updated if jql["order"] == "updated" else record.number, reverse=True)
        rows, following = self.page(rows, body.get("nextPageToken"))
        issues = [self._issue(record, body["fields"]) for record in rows]
        return {"issues": issues} | ({"nextPageToken": str(following)} if following else {"isLast": True})

    def _issue(self, record, wanted):
        project = "IT" if record.ours else "HR"
        fields = {
            "summary": record.title,
            "description": _document(record.entries[0].text),
            "created": _time(record.entries[0].at),
            "updated": _time(record.updated),
            "reporter": self._user(record.owner),
            "project": {"key": project},
        }
        ours = {"id": f"9{record.number}", "key": f"{project}-{record.number}"}
        return self.example("GET", f"{API}/issue/1") | ours | {"fields": {name: fields[name] for name in wanted}}

    def _request(self, record):
        if record.traits.get("staff_only"):
            raise Refusal(404)
        name, category = ("Waiting for support", "NEW") if record.state == "open" else ("Resolved", "DONE")
        return self.example("GET", f"{DESK}/request/1") | {
            "issueId": f"9{record.number}",
            "issueKey": f"IT-{record.number}",
            "serviceDeskId": "3",
            "requestTypeId": "25",
            "reporter": self._user(record.owner),
            "requestFieldValues": [{"fieldId": name, "label": name} for name in self.form],
            "currentStatus": {"status": name, "statusCategory": category},
            "_links": {"web": f"{self.url}{GATEWAY}/servicedesk/customer/portal/8/IT-{record.number}"},
        }

    def _comments(self, query, _, number):
        entries = self.found(number).entries[1:]
        example = self.example("GET", f"{API}/issue/1/comment").get("comments", [{}])[0]
        example.pop("visibility", None)
        rows = [
            example
            | {"id": str(entry.number), "author": self._user(entry.by), "created": _time(entry.at)}
            | {"body": _document(entry.text), "jsdPublic": entry.public, **entry.traits}
            for entry in self.page(entries, query.get("startAt"))[0]
        ]
        return {"comments": rows, "startAt": int(query.get("startAt", 0)), "total": len(entries)}

    def _comment(self, _, body, number):
        lines = ["".join(node["text"] for node in paragraph["content"]) for paragraph in body["body"]["content"]]
        public = {"key": "sd.public.comment", "value": {"internal": False}} in body["properties"]
        self.add(self.found(number), self.service, "\n".join(lines), public)
        return self.example("POST", f"{API}/issue/1/comment", 201)

    def _transitions(self, query, _, number):
        fields = {name: {"required": required} for name, required in self.screen.items()}
        return {
            "transitions": [
                {"id": str(id), "name": name, "to": {"statusCategory": {"key": "new" if to == "open" else "done"}}}
                | ({"fields": fields} if query.get("expand") == "transitions.fields" else {})
                for id, (name, to) in enumerate(self.ways.items())
                if to != self.found(number).state
            ]
        }

    def _transition(self, _, body, number):
        record, name = self.found(number), list(self.ways)[int(body["transition"]["id"])]
        required = {field for field, required in self.screen.items() if required}
        if wrong := (body["fields"].keys() - self.screen.keys()) | (required - body["fields"].keys()):
            raise Refusal(400, errors=dict.fromkeys(wrong, "VENDOR-TEXT"))
        if self.refuses_moves:  # A validator on the transition.
            raise Refusal(400, errorMessages=["VENDOR-TEXT"], errors={})
        record.state = self.ways[name]
        record.traits |= {"way": name, **body["fields"], **{each["key"]: each["value"] for each in body["properties"]}}

    def _property(self, _, __, number, key):
        if key not in self.found(number).traits:
            raise Refusal(404)
        return {"key": key, "value": self.found(number).traits[key]}

    def _desks(self, query, _):
        desks = [{"id": str(id), "projectKey": key} for id, key in enumerate(["HR", "ITX", "IT"], 1)]
        rows, following = self.page(desks, query.get("start"))
        return {"values": rows, "start": int(query.get("start", 0)), "size": len(rows), "isLastPage": not following}

    def _form(self, *_):
        fields = [{"fieldId": name, "required": required} for name, required in self.form.items()]
        return {"requestTypeFields": fields, "canRaiseOnBehalfOf": "agent" not in self.lacks}

    def _create(self, _, body):
        values, required = body["requestFieldValues"], {name for name in self.form if self.form[name]}
        if (body["serviceDeskId"], body["requestTypeId"]) != ("3", "25") or not required <= {*values} <= {*self.form}:
            raise Refusal(400)
        owner = next(user for user in self.users if f"qm:{user.number}" == body["raiseOnBehalfOf"])
        text = _rendered(values["description"]) if self.reads_markup else values["description"]
        return self._request(self.file(owner, values["summary"], text))


def _rendered(wiki):
    parts = wiki.split("{noformat}")
    parts[::2] = [re.sub(r"\[~.*?\]|!\S+!|\{\w+\}|\*", "MARKUP-RAN", part) for part in parts[::2]]
    return "".join(parts).strip()


def _document(text):
    if isinstance(text, dict):
        return text
    nodes = [node for line in text.split("\n") for node in ({"type": "hardBreak"}, {"type": "text", "text": line})]
    return {"type": "doc", "version": 1, "content": [{"type": "paragraph", "content": nodes[1:]}]}


def _time(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "+0000"

"""A stand-in for ServiceNow's Table API. There is no OpenAPI file, so it judges requests by rules of its own."""

import operator
import re
from datetime import UTC, datetime, timedelta

from tests.support.openapi import Spec
from tests.tickets.systems.served import Hosted, Refusal

API = "/api/now/table"
PARAMETERS = re.compile(r"sysparm_(query|fields|limit|offset|display_value|exclude_reference_link)")
STATES = {"open": ("2", "In Progress"), "resolved": ("6", "Resolved"), "final": ("7", "Closed")}
CONDITION = re.compile(r"([a-z_]+)(=|>=|LIKE|NOT IN|ISNOTEMPTY)(.*)")
OPERATORS = {
    "=": operator.eq,
    ">=": lambda value, local: (
        value >= _time(datetime.fromisoformat(local) + timedelta(hours=8))
    ),  # The account's zone.
    "LIKE": lambda value, part: part.lower() in value.lower(),
    "NOT IN": lambda value, values: value not in values.split(","),
    "ISNOTEMPTY": lambda value, _: bool(value),
}


class ServiceNow(Hosted):
    def __init__(self):
        super().__init__()
        self.specs = [Spec("servicenow-table-examples", "/api")]
        self.unqueryable, self.unreadable, self.unwritable = set(), set(), set()  # Columns, or tables.
        self.close_codes = ["Resolved by caller"]
        self.routes = {
            f"GET {API}/(\\w+)": self._list,
            f"GET {API}/(\\w+)/(\\w+)": self._one,
            f"POST {API}/incident": self._create,
            f"PATCH {API}/incident/(\\w+)": self._update,
        }

    @property
    def settings(self):
        client = {"servicenow_client_id": "deskhand", "servicenow_client_secret": "right"}
        return {"ticket_system": "servicenow", "servicenow_url": self.url, **client}

    def admit(self, request):
        if request.headers.get("x-sn-apikey") != "right":
            super().admit(request)

    async def judge(self, request):
        faults = [f"no parameter {name}" for name in request.query if not PARAMETERS.fullmatch(name)]
        if "work_notes" in request.query.get("sysparm_fields", "work_notes"):
            faults.append("the reply would hold work notes")
        if re.search(r"\^OR(?!DERBY)|\^NQ|javascript:", request.query.get("sysparm_query", "")):
            faults.append("text became query syntax")
        return faults

    def _table(self, name):
        if name == "sys_user":
            return [self._user(user) for user in self.users]
        if name == "incident":
            return [self._incident(record) for record in self.records.values()]
        return [
            {"element": "comments" if entry.public else "work_notes", "element_id": _id(record), "value": entry.text}
            | {"sys_created_by": _login(entry.by), "sys_created_on": _time(entry.at)}
            for record in self.records.values()
            for entry in record.entries[1:]
        ]

    def _user(self, user):
        return {"sys_id": _id(user), "email": user.email, "user_name": _login(user), "active": "true"} | user.traits

    def _incident(self, record):
        shown = "".join(
            f"{entry.at:%d/%m/%Y %I:%M:%S %p} - {entry.by.name} (Additional comments)\n{entry.text}\n\n"
            for entry in record.entries[:0:-1]
            if entry.public
        )
        return self.example("POST", f"{API}/incident").get("result", {}) | {
            "sys_id": _id(record),
            "sys_class_name": "incident" if record.ours else "u_hr_incident",
            "number": f"INC{record.number:07}",
            "active": "true",
            "short_description": record.title,
            "description": record.entries[0].text,
            "state": STATES[record.state],
            "caller_id": (_id(record.owner), record.owner.name),
            "comments": ("", shown),
            "correlation_id": "",
            "sys_created_on": _time(record.entries[0].at),
            "sys_updated_on": _time(record.updated),
            **record.traits,
        }

    def _shown(self, row, query):
        assert query["sysparm_display_value"] == "all"
        names = set(query["sysparm_fields"].split(",")) & row.keys() - self.unreadable
        pairs = {name: row[name] if isinstance(row[name], tuple) else (row[name],) * 2 for name in names}
        return {name: {"value": value, "display_value": shown} for name, (value, shown) in pairs.items()}

    def _list(self, query, _, table):
        rows = self._table(table)
        for term in query["sysparm_query"].split("^"):
            if order := re.fullmatch(r"ORDERBY(DESC)?(\w+)", term):
                rows = sorted(rows, key=operator.itemgetter(order[2]))[:: -1 if order[1] else 1]
            elif (match := CONDITION.fullmatch(term)) and match[1] not in self.unqueryable:
                column, test, value = match.groups()
                rows = [row for row in rows if column not in row or OPERATORS[test](_raw(row[column]), value)]
        # Access rules apply after paging, so the first page of a list is made empty here.
        paged = int(query["sysparm_limit"]) > 10
        rows, following = self.page([None] * self.page_size + rows, query.get("sysparm_offset")) if paged else (rows, 0)
        if following:
            self.headers["Link"] = f'<{self.request.url.update_query(sysparm_offset=following)}>;rel="next"'
        return {"result": [self._shown(row, query) for row in rows if row and table not in self.unreadable]}

    def _one(self, query, _, table, sys_id):
        for row in self._table(table):
            if row["sys_id"] == sys_id and table not in self.unreadable:
                return {"result": self._shown(row, query)}
        raise Refusal(404)

    def _create(self, query, body):
        values = {name: value for name, value in body.items() if name not in self.unwritable}
        caller = values.pop("caller_id")
        owner = next(user for user in self.users if _id(user) == caller)
        record = self.file(owner, values.pop("short_description"), values.pop("description"), **values)
        return {"result": self._shown(self._incident(record), query)}

    def _update(self, query, body, sys_id):
        record = self.found(int(sys_id, 16))
        values = {name: value for name, value in body.items() if name not in self.unwritable}
        if values.get("state") == "6" and not (values["close_code"] in self.close_codes and values["close_notes"]):
            raise Refusal(403, error={"message": "Operation Failed", "detail": "Data Policy Exception: VENDOR-TEXT"})
        if "state" in values and not self.refuses_moves:
            record.state = next(state for state, (number, _) in STATES.items() if number == values["state"])
            record.updated = datetime.now(UTC)
        if "comments" in values:
            self.add(record, self.service, re.sub(r"(?is)\[code\].*?\[/code\]", "MARKUP-RAN", values["comments"]))
        return {"result": self._shown(self._incident(record), query)}


def _id(thing):
    return f"{thing.number:032x}"


def _login(user):
    return user.email.partition("@")[0].lower()


def _raw(value):
    return value[0] if isinstance(value, tuple) else value


def _time(moment):
    return f"{moment:%Y-%m-%d %H:%M:%S}"

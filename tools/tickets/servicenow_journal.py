"""An incident's public comments in ServiceNow: from the journal table, or else from the text shown on its form."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from tools.http import Http, HttpError
from tools.tickets.desk import Ticket
from tools.tickets.marks import defused
from tools.tickets.servicenow_table import Row, Table

# The line above each entry of the shown text. Its date and label follow the account's locale.
HEADING = r"^\d[\d./: -]+(?:[AP]M )?- .+ \([^()\n]+\)$"
CODE_TAG = r"\[/?code\]"  # What stands between a pair is rendered as HTML.


@dataclass(frozen=True)
class Entry:
    text: str
    at: datetime
    user_name: str | None
    """Unknown in the shown text, where a comment can imitate a heading."""


class Journal:
    def __init__(self, http: Http) -> None:
        self._journal = Table(http, "sys_journal_field")
        self._incidents = Table(http, "incident")

    async def entries(self, ticket: Ticket) -> list[Entry]:
        """Oldest first. Raises if neither way is open."""
        return await self.stored(ticket) or await self.shown(ticket)

    async def stored(self, ticket: Ticket) -> list[Entry]:
        """Empty, too, for an account that was not given this table."""
        rows = self._journal.rows(
            f"element_id={ticket.ref}^element=comments^ORDERBYsys_created_on",
            "element,element_id,value,sys_created_by,sys_created_on",
            lambda row: (row["element"], row["element_id"]) == ("comments", ticket.ref),
        )
        try:
            found = [row async for row in rows if row["value"] and row["sys_created_on"]]
        except HttpError as error:
            if error.status == 403:
                return []
            raise
        return [Entry(_untagged(row["value"]), moment(row, "sys_created_on"), row["sys_created_by"]) for row in found]

    async def shown(self, ticket: Ticket) -> list[Entry]:
        row = await self._incidents.row(ticket.ref, "comments")
        if row is None or "comments" not in row.columns:
            raise HttpError("it does not let the account read an incident's comments")
        texts = re.split(HEADING, row.shown("comments").replace("\r\n", "\n"), flags=re.MULTILINE)
        return [Entry(_untagged(text), ticket.updated, None) for text in reversed(texts) if text.strip()]


def with_ids(entries: Iterable[Entry]) -> Iterator[tuple[str, Entry]]:
    """Ids come from the text, so they stay the same when the account is given the journal table, or loses it."""
    repeats: Counter[str] = Counter()
    for entry in entries:
        digest = hashlib.sha256(entry.text.encode()).hexdigest()[:16]
        repeats[digest] += 1
        yield f"{digest}-{repeats[digest]}", entry


def as_entry(text: str) -> str:
    return defused(text, f"{CODE_TAG}|{HEADING}")


def moment(row: Row, column: str) -> datetime:
    return datetime.fromisoformat(row[column]).replace(tzinfo=UTC)


def _untagged(text: str) -> str:
    return re.sub(CODE_TAG, "", text.replace("\r\n", "\n"), flags=re.IGNORECASE).strip()

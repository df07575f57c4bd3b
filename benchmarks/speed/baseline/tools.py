"""The baseline's tools: the ones that Deskhand offers by default, over data in memory."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import bm25s
from agents import RunContextWrapper, Tool, function_tool
from Stemmer import Stemmer

from tools.everyday.calculator import calculator


@dataclass
class Ticket:
    title: str
    comments: list[str] = field(default_factory=list)
    status: str = "open"


class Company:
    def __init__(self, articles: Path, tickets: Path) -> None:
        self.notes: defaultdict[str, list[str]] = defaultdict(list)
        self.tickets: defaultdict[str, dict[str, Ticket]] = defaultdict(dict)
        self._filed = 1000
        for owner, title in json.loads(tickets.read_text()):
            self.file(owner, Ticket(title))
        self._articles = [{"source": path.name, "text": path.read_text("utf-8")} for path in sorted(articles.iterdir())]
        self._stemmer, self._index = Stemmer("english"), bm25s.BM25()
        self._index.index(self._terms([article["text"] for article in self._articles]), show_progress=False)

    def file(self, owner: str, ticket: Ticket) -> str:
        self._filed += 1
        self.tickets[owner][f"IT-{self._filed}"] = ticket
        return f"IT-{self._filed}"

    def search(self, query: str, top_k: int) -> list[dict[str, str]]:
        (best,), _ = self._index.retrieve(self._terms([query]), k=min(top_k, len(self._articles)), show_progress=False)
        return [self._articles[at] for at in best]

    def _terms(self, texts: list[str]) -> object:
        return bm25s.tokenize(texts, stopwords="en", stemmer=self._stemmer, return_ids=False, show_progress=False)


@dataclass(frozen=True)
class Asker:
    id: str
    time_zone: str
    company: Company

    @property
    def tickets(self) -> dict[str, Ticket]:
        return self.company.tickets[self.id]


Run = RunContextWrapper[Asker]


@function_tool
async def search_kb(run: Run, query: str, top_k: int = 3) -> str:
    """Search the company's IT articles."""
    return json.dumps(run.context.company.search(query, top_k))


@function_tool
async def list_my_tickets(run: Run) -> str:
    """List the employee's own open tickets."""
    return json.dumps({id: each.title for id, each in run.context.tickets.items() if each.status == "open"})


@function_tool
async def get_ticket(run: Run, ticket_id: str) -> str:
    """Read one of the employee's tickets, with its replies."""
    return json.dumps(vars(run.context.tickets[ticket_id]))


@function_tool
async def create_ticket(run: Run, title: str, description: str) -> str:
    """Open a new ticket."""
    return run.context.company.file(run.context.id, Ticket(title, [description]))


@function_tool
async def comment_on_ticket(run: Run, ticket_id: str, comment: str) -> None:
    """Comment on one of the employee's tickets."""
    run.context.tickets[ticket_id].comments.append(comment)


@function_tool
async def close_ticket(run: Run, ticket_id: str) -> None:
    """Close one of the employee's tickets."""
    run.context.tickets[ticket_id].status = "closed"


@function_tool
async def reopen_ticket(run: Run, ticket_id: str) -> None:
    """Reopen one of the employee's tickets."""
    run.context.tickets[ticket_id].status = "open"


@function_tool
async def get_current_time(run: Run) -> str:
    """The current date and time."""
    return datetime.now(ZoneInfo(run.context.time_zone)).isoformat()


@function_tool
async def add_note(run: Run, note: str) -> None:
    """Keep a note for the employee."""
    run.context.company.notes[run.context.id].append(note)


@function_tool
async def list_notes(run: Run) -> str:
    """The employee's notes."""
    return json.dumps(run.context.company.notes[run.context.id])


TOOLS: list[Tool] = [
    *(search_kb, list_my_tickets, get_ticket, create_ticket, comment_on_ticket, close_ticket, reopen_ticket),
    *(get_current_time, function_tool(calculator.function), add_note, list_notes),
]

"""What the remote systems of the tests share: a loopback server that can fail, and the stand-ins' records."""

import asyncio
import itertools
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web
from aiohttp.test_utils import RawTestServer

SERVICE, AGENT = "deskhand@it.example.com", "agent@it.example.com"


class Served:
    """`fate` befalls the next write: "lost" before it lands, "unanswered" or "held" after, or "then down"."""

    def __init__(self):
        self.requests, self.writes, self.faults = [], [], []
        self.fate, self.down = None, False
        self.landed = asyncio.Event()

    async def __aenter__(self):
        self._server = RawTestServer(self._receive)
        await self._server.start_server()
        self.url = str(self._server.make_url(""))
        return self

    async def __aexit__(self, *_):
        await self._server.close()
        assert not self.faults, self.faults

    async def _receive(self, request):
        await request.read()
        self.requests.append(request)
        if self.down:
            return web.Response(status=503, text="<h1>VENDOR-TEXT</h1>")
        fate = None
        if request.method != "GET" and not re.search(r"token|/jql$|/attachments$", request.path):
            self.writes.append(request)
            fate, self.fate = self.fate, None
        reply = web.Response(status=502) if fate == "lost" else await self.answer(request)
        self.down = fate == "then down"
        if fate == "unanswered":
            request.transport.close()
        if fate == "held":
            self.landed.set()
            await asyncio.sleep(60)
        return reply


class Refusal(Exception):
    def __init__(self, status, **body):
        self.status, self.body = status, body or {"error": "VENDOR-TEXT"}


@dataclass
class User:
    number: int
    email: str
    name: str
    traits: dict


@dataclass
class Entry:
    number: int
    by: User
    text: str
    public: bool
    traits: dict
    at: datetime = field(default_factory=lambda: datetime.now(UTC))


@dataclass
class Record:
    number: int
    owner: User
    title: str
    state: str = "open"  # Or "resolved", or "final".
    ours: bool = True
    traits: dict = field(default_factory=dict)
    entries: list = field(default_factory=list)
    updated: datetime = field(default_factory=lambda: datetime.now(UTC))


class Hosted(Served):
    """A stand-in. `routes` maps "METHOD pattern" to a function of the query, the body and the pattern's groups."""

    specs = ()
    page_size = 2  # Small, so that every list has pages.

    def __init__(self):
        super().__init__()
        self.users, self.records, self._numbers = [], {}, itertools.count(7001)
        self.service, self.agent = self.hire(SERVICE, "Deskhand"), self.hire(AGENT, "Agent")
        self.refuses_moves = False

    def hire(self, email, name, **traits):
        self.users.append(User(next(self._numbers), email, name, traits))
        return self.users[-1]

    def user(self, email):
        return next(user for user in self.users if user.email.lower() == email.lower())

    def record(self, id):
        return self.records[int(re.search(r"\d+$", id)[0])]

    def file(self, owner, title, text, public=True, **traits):
        record = Record(max(self.records, default=100) + 1, owner, title, traits=traits)
        self.records[record.number] = record
        self.add(record, owner, text, public)
        return record

    def add(self, record, by, text, public=True, **traits):
        record.entries.append(Entry(next(self._numbers), by, text, public, traits))
        record.updated = datetime.now(UTC)

    async def reply(self, id, text, by=AGENT):
        self.add(self.record(id), self.user(by), text)

    async def note(self, id, text):
        self.add(self.record(id), self.agent, text, public=False)

    async def set_open(self, id, open):
        self.record(id).state, self.record(id).updated = "open" if open else "resolved", datetime.now(UTC)

    async def move_away(self, id):
        self.record(id).ours = False

    async def block_closing(self, id):
        self.refuses_moves = True

    def example(self, method, path, status=200):
        return next(filter(None, (spec.example(method, path, status) for spec in self.specs)), {})

    async def answer(self, request):
        if "token" in request.path:
            form = await request.post()
            if (form["grant_type"], form["client_secret"]) != ("client_credentials", "right"):
                return web.json_response({"error": "VENDOR-TEXT"}, status=400)
            return web.json_response({"access_token": "granted"})
        self.faults += await self.judge(request)
        self.request, self.headers = request, {}
        for route, handle in self.routes.items():
            if match := re.fullmatch(route, f"{request.method} {request.path}"):
                try:
                    self.admit(request)
                    reply = handle(
                        request.query, await request.json() if request.body_exists else None, *match.groups()
                    )
                except Refusal as refusal:
                    return web.json_response(refusal.body, status=refusal.status)
                return web.Response(status=204) if reply is None else web.json_response(reply, headers=self.headers)
        self.faults.append(f"the stand-in has no {request.method} {request.path}")
        return web.Response(status=404)

    async def judge(self, request):
        return min([await spec.request_faults(request) for spec in self.specs], key=lambda f: "no such" in str(f))

    def admit(self, request):
        if request.headers.get("Authorization") != "Bearer granted":
            raise Refusal(401)

    def page(self, rows, start):
        """The rows from `start`, and where the next page starts, if there is one."""
        end = int(start or 0) + self.page_size
        return rows[int(start or 0) : end], end if end < len(rows) else None

    def found(self, number):
        if int(number) not in self.records:
            raise Refusal(404)
        return self.records[int(number)]

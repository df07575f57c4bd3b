"""Slack, the model and the ticket system, each misbehaving by chance for as long as the weather is bad."""

import asyncio
import math
import random
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime

from aiohttp import web

from bot.agent import notes
from bot.playground.faults import Fault
from bot.playground.server import StandIn
from tests.support.model_rules import conversation_faults
from tests.support.scripted_model import DISCONNECT, DONE, ScriptedModel, call, chunk, error, event, raw
from tests.tickets.systems.zendesk import Zendesk

LONGEST_STALL = 12  # Past the ten seconds after which Deskhand gives up on a call to Slack.
TOOL_SECONDS = 4
SETTLE_SECONDS = 6
SURE_ERRORS = 3  # So many writes fail after they have landed, however few a slow machine gets through.
END_OF_CONTEXT = notes.EARLIER_IN_THREAD.rpartition("\n")[2]
TAG = re.compile(r"(?:msg|secret)\d+")
REQUEST = re.compile(r"\b(say|look|note|file) (msg\d+) on (\d+)")


class Weather:
    """`odds` is the chance of each kind of fault on each call. `struck` counts what has happened."""

    def __init__(self, seed, trace):
        self._trace = trace
        self.chance = random.Random(seed)
        self.odds = 0
        self.struck = Counter()

    def note(self, name):
        self.struck[name] += 1
        self.log(name)

    def log(self, line):
        print(f"{datetime.now(UTC):%T.%f} {line}", file=self._trace)

    def strikes(self, name, weight=1):
        hit = bool(self.odds) and self.chance.random() < self.odds * weight
        if hit:
            self.note(name)
        return hit


class StormySlack(StandIn):
    """A stalled call still takes effect, even if its caller has timed out or died."""

    def __init__(self, workspace, weather):
        super().__init__(workspace)
        self.echo = False
        self._weather = weather
        for method in (
            *("chat.postMessage", "chat.update", "chat.delete", "chat.startStream", "chat.appendStream"),
            *("chat.stopStream", "agents.sessions.setStatus", "conversations.replies", "conversations.history"),
            *("conversations.open", "users.info"),
        ):
            for fault in Fault:
                self.fail(method, fault, None, lambda _, fault=fault: weather.strikes(f"slack {fault.name.lower()}"))

    async def _answer(self, request, name, method, arguments):
        self._weather.log(
            f"{name} {arguments.get('ts') or arguments.get('thread_ts')} {arguments.get('text', '')[:40]!r}"
        )
        if method.token == "bot" and name != "auth.test" and self._weather.strikes("slack stall", 0.5):
            await asyncio.sleep(self._weather.chance.uniform(1, LONGEST_STALL))
        return await super()._answer(request, name, method, arguments)


class StormyDesk(Zendesk):
    """It honours no idempotency key, so a second write shows in its records."""

    page_size = 100

    def __init__(self, weather):
        super().__init__()
        self.specs = []  # The ticket tests hold requests to the vendor's description. Here it only costs time.
        self._weather = weather

    async def judge(self, request):
        return []

    async def _receive(self, request):
        await request.read()
        strikes, writing = self._weather.strikes, request.method != "GET" and "token" not in request.path
        weight = 3 if writing else 0.5
        if strikes("desk rate_limit", weight):
            return web.Response(status=429, headers={"Retry-After": "1"})
        if strikes("desk server_error", weight):
            return web.Response(status=500)
        if strikes("desk stall", weight):  # Shielded, so that it lands even after its caller has gone.
            return await asyncio.shield(self._late(request))
        reply = await self.answer(request)
        owed = self._weather.struck["desk error_after"] < SURE_ERRORS
        if writing and strikes("desk error_after", math.inf if owed else weight):
            return web.Response(status=500)
        if writing and strikes("desk drop_after", weight) and request.transport:
            request.transport.abort()
        return reply

    async def _late(self, request):
        await asyncio.sleep(self._weather.chance.uniform(1, TOOL_SECONDS + 2))
        return await self.answer(request)


class Blabbermouth(ScriptedModel):
    """It does as it is asked, names the messages that it answers, and repeats every tag that it was shown."""

    def __init__(self, weather):
        super().__init__()
        self._weather = weather

    async def _serve(self, request):
        """It keeps no requests, and leaves out the check against OpenAI's schema, which would take most of a core."""
        body = await request.json()
        self.refusals += conversation_faults(body, call_ids=".+")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        with suppress(ConnectionError):
            return await self._play(self._step(body), request, response)
        return response

    def _step(self, body):
        strikes, chance = self._weather.strikes, self._weather.chance
        if strikes("model rate_limit"):
            return [error(429, headers={"Retry-After": "1"})]
        if strikes("model server_error"):
            return [error(500)]
        stall = chance.uniform(1, LONGEST_STALL) if strikes("model stall", 0.5) else 0.0
        latest = next(m["content"] for m in reversed(body["messages"]) if m["role"] == "user")
        asked = REQUEST.findall(latest.rpartition(END_OF_CONTEXT)[2])
        calls = [_call(index, *request) for index, request in enumerate(each for each in asked if each[0] != "say")]
        if calls and body["messages"][-1]["role"] == "user":
            return [stall + chance.uniform(0.05, 0.2), raw([chunk("tool_calls", tool_calls=calls)]).data]
        answering = f"Answering {' '.join(tag for _, tag, _ in asked)}. "
        shown = {tag for message in body["messages"] for tag in TAG.findall(message.get("content") or "")}
        seen = f"Seen {' '.join(sorted(shown))}."
        ending = DISCONNECT if strikes("model drop_after", 0.5) else event(chunk("stop", content=seen)) + DONE
        return [event(chunk(content=answering)), stall + chance.uniform(0.1, 0.5), ending]


def _call(index, verb, tag, ticket):
    chosen = {
        "look": call("get_ticket", ticket_id=ticket),
        "note": call("comment_on_ticket", ticket_id=ticket, comment=tag),
        "file": call("create_ticket", title="New", description=tag),
    }[verb]
    return {"index": index, "id": f"call_{index}", "type": "function", "function": vars(chosen)}

"""The scripted model. It shares the machine with the bot under test, so a token costs it one timer and one write."""

import asyncio
import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from benchmarks.speed.corpus import LIST_TICKETS, OPEN_TICKET, Question
from bot.agent.notes import CHECK

TOKENS = 150
LAST_WORD = "Goodbye"
BYTES_PER_TOKEN = 4
_STEP = "\n1. Open **Settings**, choose `Network`, and sign in again with your work account, then wait a minute."


@dataclass(frozen=True)
class Pace:
    first_token: float = 1.0
    between_tokens: float = 0.01


class ScriptedModel:
    """Answers if this turn's prompt holds what the question needs. Otherwise it calls one tool, and then answers."""

    def __init__(self, questions: Sequence[Question], pace: Pace) -> None:
        self.prompts: list[int] = []
        """The size of each request, in tokens."""
        self.first_token_at = 0.0
        """When the latest answer began."""
        from_doctor = Question("ticket", CHECK)
        self._questions = sorted([*questions, LIST_TICKETS, OPEN_TICKET, from_doctor], key=lambda each: -len(each.text))
        self._pace = pace
        words = ["Here", " is", " what", " to", " do", ".", "\n", *re.findall(r"\s?(?:\w+|[^\w\s]+)", _STEP * TOKENS)]
        self._plain = _saying([*words[: TOKENS - 2], f" {LAST_WORD}", "."])
        self._citing = _saying([*words[: TOKENS - 3], " [S1]", f" {LAST_WORD}", "."])

    async def complete(self, request: web.Request) -> web.StreamResponse:
        due = time.perf_counter() + self._pace.first_token
        raw = await request.read()
        body, tokens = json.loads(raw), len(raw) // BYTES_PER_TOKEN
        self.prompts.append(tokens)
        frames = self._reply(body)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await asyncio.sleep(due - time.perf_counter())
        if len(frames) == TOKENS:
            self.first_token_at = time.perf_counter()
        if request.transport:
            usage = {"prompt_tokens": tokens, "completion_tokens": len(frames), "total_tokens": tokens + len(frames)}
            ending = _frame(_event(choices=[], usage=usage)) + _frame("[DONE]")
            await self._send(request.transport, [*frames[:-1], frames[-1] + ending], due)
        return response

    def _reply(self, body: dict[str, Any]) -> list[bytes]:
        if not body.get("tools"):  # A summary of old turns.
            return self._plain
        messages = body["messages"]
        turn = messages[max(at for at, message in enumerate(messages) if message["role"] == "user") :]
        question = next((each for each in self._questions if turn[0]["content"].endswith(each.text)), None)
        if question is None:
            raise web.HTTPBadRequest(text="The script has no such question.")
        given = "".join(message.get("content") or "" for message in turn)
        found, has_called = any(mark in given for mark in question.answered_by), len(turn) > 1
        if question.kind == "how-to":
            return self._citing if found or has_called else _calling("search_kb", query=question.text[:1000])
        if question.kind == "action":
            return self._plain if has_called else _calling("create_ticket", title="Keyboard", description="It sticks.")
        if has_called and not found:
            raise web.HTTPBadRequest(text="The tool did not list the person's tickets.")
        return self._plain if has_called else _calling("list_my_tickets")

    async def _send(self, transport: asyncio.Transport, frames: list[bytes], began: float) -> None:
        """Tokens keep to the clock: if this process falls behind, those that are due go out together."""
        loop, gap = asyncio.get_running_loop(), self._pace.between_tokens
        finished = loop.create_future()

        def tick(sent: int) -> None:
            if finished.cancelled():
                return None
            if transport.is_closing():
                return finished.set_result(None)
            elapsed = time.perf_counter() - began
            due = max(sent + 1, int(elapsed / gap) + 1) if gap else len(frames)
            transport.write(b"".join(frames[sent:due]))
            if due >= len(frames):
                return finished.set_result(None)
            loop.call_later(due * gap - elapsed, tick, due)

        tick(0)
        await finished


def _saying(tokens: list[str]) -> list[bytes]:
    frames = [_delta({"role": "assistant", "content": tokens[0]}), *(_delta({"content": each}) for each in tokens[1:])]
    return [*frames[:-1], frames[-1] + _delta({}, "stop")]


def _calling(tool: str, **arguments: str) -> list[bytes]:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call_{time.time_ns()}", "type": "function", "function": function}
    return [_delta({"role": "assistant", "tool_calls": [call]}) + _delta({}, "tool_calls")]


def _delta(delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
    return _frame(_event(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}]))


def _event(**fields: Any) -> str:
    return json.dumps(
        {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"} | fields
    )


def _frame(data: str) -> bytes:
    """One server-sent event, as one HTTP chunk."""
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)

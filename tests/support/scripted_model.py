"""An OpenAI-compatible server on loopback that says what a test tells it to, and refuses what real ones do.

    async with ScriptedModel() as model:
        model.will(call("get_ticket", ticket_id="IT-1001"), "It is open.")

Each request takes one step: a piece, a list of pieces, or a function from the request's body to a step.
A piece is text, `call()`, `error()`, `raw()`, `finish()`, `DISCONNECT`, seconds to sleep, or an
`asyncio.Event` to wait for. It serves Chat Completions and Responses, with the same steps and readers.
"""

import asyncio
import json
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web

from tests.support import scripted_responses
from tests.support.model_rules import faults

DISCONNECT = object()
DONE = b"data: [DONE]\n\n"
REASONING = "Private reasoning."
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
THOUGHTS = {
    "deepseek": {"reasoning_content": REASONING},
    "zhipu": {"reasoning_content": REASONING},
    "groq": {"reasoning": REASONING},
    "openrouter": {"reasoning_details": [{"type": "reasoning.text", "text": REASONING, "index": 0}]},
}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str


@dataclass(frozen=True)
class Error:
    status: int
    body: object
    headers: dict | None


@dataclass(frozen=True)
class Raw:
    data: bytes


@dataclass(frozen=True)
class Finish:
    reason: str


def call(name, text=None, /, **arguments):
    """A tool call. `text` stands in for the arguments' JSON, to send something broken."""
    return Call(name, json.dumps(arguments) if text is None else text)


def error(status, body=None, headers=None):
    """An HTTP reply with a JSON body; once the stream has started, an error event inside it."""
    return Error(status, body or {"error": {"message": "Scripted failure."}}, headers)


def raw(stream):
    """Exactly these bytes, or these chunks and then `[DONE]`."""
    return Raw(stream if isinstance(stream, bytes) else b"".join(map(event, stream)) + DONE)


def finish(reason):
    """Ends the stream for this reason, such as "length", in place of the natural one."""
    return Finish(reason)


def chunk(finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
    return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]}


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


class ScriptedModel:
    """As `provider` (a key of `model_rules.ACCEPTED`) it has that one's refusals and reasoning fields too."""

    def __init__(self, provider=None, ssl=None):
        self.provider = provider
        self.otherwise = "OK."
        self.text_only = False  # Refuses a request that holds an image.
        self.usage = {"prompt_tokens": 100, "completion_tokens": 10}
        self.requests = []
        self.headers = []
        self.queries = []
        self.refusals = []
        self.connections = set()
        self.hung_up = asyncio.Event()  # Set once a client leaves in the middle of an answer.
        self._ssl = ssl
        self._issued = {}  # What each piece of encrypted reasoning stands for.
        self._steps = deque()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**25)
        app.router.add_post("/v1/chat/completions", self._serve)
        app.router.add_post("/v1/responses", self._serve)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._ssl, backlog=2048).start()
        self.url = f"{'https' if self._ssl else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def will(self, *steps):
        self._steps.extend(steps)

    @property
    def last_prompt(self):
        """The text of every message in the last request."""
        return "\n".join(map(_text_of, self._last["messages"]))

    @property
    def images(self):
        """The data URL of every image in the last request."""
        parts = (part for message in self._last["messages"] for part in _parts_of(message))
        return [part["image_url"]["url"] for part in parts if "image_url" in part]

    @property
    def tool_results(self):
        """What the tool messages in the last request say, parsed."""
        return [json.loads(m["content"]) for m in self._last["messages"] if m["role"] == "tool"]

    @property
    def tool_names(self):
        """The tools on offer in the last request."""
        return [tool["function"]["name"] for tool in self._last.get("tools", ())]

    @property
    def _last(self):
        body = self.requests[-1]
        return scripted_responses.as_chat(body) if "input" in body else body

    async def _serve(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        self.queries.append(request.query_string)
        self.connections.add(request.transport.get_extra_info("peername"))
        responses = request.path.endswith("/responses")
        if found := scripted_responses.faults(body, self._issued) if responses else faults(body, self.provider):
            self.refusals += found
            refusal = {"type": "invalid_request_error", "message": found[0]}
            return web.json_response({"error": refusal}, status=400)
        if self.text_only and self.images:
            refusal = {"type": "invalid_request_error", "message": "This model does not support image input."}
            return web.json_response({"error": refusal}, status=400)
        step = self._steps.popleft() if self._steps else self.otherwise
        while callable(step):
            step = step(body)
        writer = scripted_responses.Writer(body, self._issued) if responses else _Chunks(self.provider)
        pieces = self._framed(step if isinstance(step, list) else [step], writer)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        try:
            with suppress(ConnectionError):
                return await self._play(pieces, request, response)
            self.hung_up.set()
            return response
        except asyncio.CancelledError:
            self.hung_up.set()
            raise

    async def _play(self, pieces, request, response):
        for piece in pieces:
            match piece:
                case float() | int():
                    await asyncio.sleep(piece)
                case asyncio.Event():
                    await piece.wait()
                case Error() if not response.prepared:
                    return web.json_response(piece.body, status=piece.status, headers=piece.headers)
                case Error():
                    await response.write(event(piece.body))
                case bytes():
                    await response.prepare(request)
                    await response.write(piece)
                case _:
                    assert piece is DISCONNECT, f"not a piece of a script: {piece!r}"
                    request.transport.close()
        return response

    def _framed(self, pieces, writer):
        """The script with its words and calls turned into bytes, and an ending unless it has its own."""
        reason = None
        for piece in pieces:
            match piece:
                case str():
                    for part in re.findall(r"(?s).{1,8}", piece):
                        yield from map(event, writer.text(part))
                case Call():
                    yield from map(event, writer.call(piece.name, piece.arguments))
                case Finish():
                    reason = piece.reason
                case Raw():
                    yield piece.data
                case _:
                    yield piece
        if not any(isinstance(piece, Raw | Error) or piece is DISCONNECT for piece in pieces):
            yield b"".join(map(event, writer.end(reason, self.usage))) + writer.last


class _Chunks:
    """Writes one answer as Chat Completions chunks."""

    last = DONE

    def __init__(self, provider):
        self._provider = provider
        self._thought = False
        self._calls = 0

    def text(self, text):
        return [*self._thoughts(), chunk(content=text)]

    def call(self, name, arguments):
        index, half = self._calls, len(arguments) // 2
        self._calls += 1
        signed = {"extra_content": SIGNATURE} if self._provider == "gemini" and index == 0 else {}
        parts = [{"id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": ""}, **signed}]
        parts += [{"function": {"arguments": part}} for part in (arguments[:half], arguments[half:])]
        return [*self._thoughts(), *(chunk(tool_calls=[{"index": index, **part}]) for part in parts)]

    def end(self, reason, usage):
        return [chunk(reason or ("tool_calls" if self._calls else "stop")), {"choices": [], "usage": usage}]

    def _thoughts(self):
        first, self._thought = not self._thought, True
        return [chunk(**THOUGHTS[self._provider])] if first and self._provider in THOUGHTS else []


def _parts_of(message):
    content = message.get("content") or ""
    return [{"text": content}] if isinstance(content, str) else content


def _text_of(message):
    return "".join(part.get("text", "") for part in _parts_of(message))

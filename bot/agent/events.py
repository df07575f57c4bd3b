"""Turns the bytes of a server-sent event stream into JSON events, however the network splits them."""

import json
from typing import Any

from pydantic_core import from_json, to_json

_LAST = ("response.completed", "response.incomplete")  # The Responses API sends no `[DONE]`.


class EventReader:
    """Model servers put each event on one `data:` line, so this reads lines and skips all the others."""

    def __init__(self) -> None:
        self.started = False
        self.done = False
        self.preamble = bytearray()
        """What came before the first event: the whole body, if it was no stream at all."""
        self._unfinished = b""

    def feed(self, data: bytes) -> list[dict[str, Any]]:
        if not self.started:
            self.preamble += data
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        events = []
        for line in lines:
            if self.done or not line.startswith(b"data:"):
                continue
            payload = line[5:].strip()
            if payload == b"[DONE]":
                self.done = True
            elif payload:
                self.started = True
                event = parse(payload)
                # To skip an unreadable event would leave a silent hole in an answer or in arguments.
                events.append(event if isinstance(event, dict) else {"error": "unreadable"})
                self.done = events[-1].get("type") in _LAST
        return events

    def close(self) -> list[dict[str, Any]]:
        """The last line may lack its newline. If it lacks more than that, the stream was cut: drop it."""
        payload = self._unfinished.removeprefix(b"data:").strip()
        return self.feed(b"\n") if payload == b"[DONE]" or parse(payload) else []


def parse(data: bytes) -> Any:
    """The JSON value, or None if it is not one."""
    try:
        return from_json(data)
    except ValueError:
        pass
    try:  # The fast parser refuses half a surrogate pair, as would Redis and Slack after it.
        return from_json(encode(json.loads(data.decode(errors="replace"))))
    except ValueError:
        return None


def encode(value: object) -> bytes:
    """JSON in valid UTF-8: half a surrogate pair becomes a question mark."""
    try:
        return to_json(value)
    except ValueError:
        return json.dumps(value, ensure_ascii=False).encode(errors="replace")

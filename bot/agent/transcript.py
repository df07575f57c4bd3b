"""Writes a conversation as Chat Completions messages that the strictest provider accepts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.agent.events import parse
from bot.agent.model import Message, ToolCall
from bot.agent.providers import Profile

_NO_REPLY = Message("assistant", "(No reply was given.)")


def transcript(system: str, messages: Sequence[Message], provider: str, profile: Profile) -> list[dict[str, Any]]:
    marked = [{"type": "text", "text": system, **profile.system_mark}]
    written = [_write(message, provider, profile) for message in alternating(messages)]
    return [{"role": "system", "content": marked if profile.system_mark else system}, *written]


def alternating(messages: Sequence[Message]) -> list[Message]:
    """Mistral's templates refuse the same speaker twice running, and a user straight after a tool."""
    turns: list[Message] = []
    for message in messages:
        if message.role != "tool" and not (message.calls or message.images or message.text.strip()):
            continue
        previous = turns[-1].role if turns else None
        if previous == message.role != "tool":
            first = turns.pop()
            text = f"{first.text}\n\n{message.text}".rstrip()
            message = replace(message, text=text, images=first.images + message.images)
        elif (previous, message.role) == ("tool", "user"):
            turns.append(_NO_REPLY)
        turns.append(message)
    return turns


def _write(message: Message, provider: str, profile: Profile) -> dict[str, Any]:
    if message.role == "user":
        return {"role": "user", "content": _parts(message) if message.images else message.text}
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
    own = message.provider == provider
    written = {"role": "assistant", "content": message.text or None, **profile.blank_echo}
    if own:
        written |= message.echo
    if message.calls:
        # Gemini signs only the first of several calls, and wants them back just so.
        signed = own and any(call.echo for call in message.calls)
        written["tool_calls"] = [
            _write_call(call) | (call.echo if signed else profile.blank_call_echo) for call in message.calls
        ]
    return written


def _parts(message: Message) -> list[dict[str, Any]]:
    words = [{"type": "text", "text": message.text}] if message.text.strip() else []
    return [*words, *({"type": "image_url", "image_url": {"url": url}} for url in message.images)]


def _write_call(call: ToolCall) -> dict[str, Any]:
    return {"id": call.id, "type": "function", "function": function_of(call)}


def function_of(call: ToolCall) -> dict[str, str]:
    """Servers check the calls in a history, so one bad call would otherwise fail every later request."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
    is_object = isinstance(parse(call.arguments.encode(errors="replace")), dict)
    return {"name": name, "arguments": call.arguments if is_object else "{}"}

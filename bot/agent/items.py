"""The Responses API's items: read from its stream into a message, and written from messages as its input."""

from collections.abc import Callable, Sequence
from typing import Any

from bot.agent.client import Answer, new_call
from bot.agent.model import Message, ToolCall
from bot.agent.providers import Profile
from bot.agent.transcript import alternating, function_of

Item = dict[str, Any]


class Output(Answer):
    def __init__(self, on_text: Callable[[str], None]) -> None:
        super().__init__(on_text)
        self._items: list[Item] = []
        self._calls: list[ToolCall] = []
        self._streamed = False
        self._gap = ""

    def read(self, event: dict[str, Any]) -> str:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                return self._spaced(event["delta"])
            case "response.output_item.done":  # The copy in `added` is incomplete.
                return self._add_item(event["item"])
            case "response.completed":
                self._end("completed", event["response"])
                self.echo = {"items": self._items}
            case "response.incomplete":
                details = event["response"].get("incomplete_details") or {}
                self._end(details.get("reason") or "incomplete", event["response"])
        return ""

    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(self._calls)

    def cut_off(self, ended: bool) -> bool:
        return self.finish_reason != "completed"

    def _add_item(self, item: Item) -> str:
        self._items.append(item)
        if item["type"] == "function_call":
            self._calls.append(new_call(item["name"], item.get("arguments") or "", {}))
        if item["type"] != "message":
            return ""
        whole = _text_of(item)
        unseen = "" if self._streamed else self._spaced(whole)
        self._streamed, self._gap = False, "\n\n"  # Commentary and the answer proper are two messages.
        return unseen

    def _spaced(self, text: str) -> str:
        text, self._streamed, self._gap = self._gap + text, True, ""
        return text

    def _end(self, reason: str, response: dict[str, Any]) -> None:
        usage = response.get("usage") or {}
        self.finish_reason = reason
        self.prompt_tokens, self.completion_tokens = usage.get("input_tokens"), usage.get("output_tokens")


def input_items(system: str, messages: Sequence[Message], provider: str, profile: Profile) -> list[Item]:
    items: list[Item] = [{"role": "system", "content": [{"type": "input_text", "text": system, **profile.system_mark}]}]
    sent_as: dict[str, str] = {}
    for message in alternating(messages):
        if message.role == "user":
            items.append({"role": "user", "content": _parts(message) if message.images else message.text})
        elif message.role == "tool":
            items.append({"type": "function_call_output", "call_id": sent_as[message.call_id], "output": message.text})
        else:
            written = _as_it_came(message, provider) or _rebuilt(message)
            for call, item in zip(message.calls, _of_type("function_call", written), strict=True):
                item |= function_of(call)
                sent_as[call.id] = item.setdefault("call_id", call.id)
            items += written
    return items


def _as_it_came(message: Message, provider: str) -> list[Item] | None:
    """All of the model's own items or none: reasoning and the item after it are each refused without the other."""
    items: list[Item] = message.echo.get("items", []) if message.provider == provider else []
    text = "\n\n".join(map(_text_of, _of_type("message", items)))
    unchanged = text.strip() == message.text.strip() and len(_of_type("function_call", items)) == len(message.calls)
    # Reasoning that is only an id refers to something stored, and nothing is.
    whole = all(item.get("encrypted_content") or item.get("content") for item in _of_type("reasoning", items))
    return (
        [dict(item) for item in items] if items and unchanged and whole and items[-1]["type"] != "reasoning" else None
    )


def _rebuilt(message: Message) -> list[Item]:
    words = [{"role": "assistant", "content": message.text}] if message.text.strip() else []
    return [*words, *({"type": "function_call"} for _ in message.calls)]


def _parts(message: Message) -> list[Item]:
    words = [{"type": "input_text", "text": message.text}] if message.text.strip() else []
    return [*words, *({"type": "input_image", "image_url": url, "detail": "auto"} for url in message.images)]


def _of_type(kind: str, items: list[Item]) -> list[Item]:
    return [item for item in items if item.get("type") == kind]


def _text_of(message: Item) -> str:
    return "".join(part.get("text") or part.get("refusal") or "" for part in message["content"])

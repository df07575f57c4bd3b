"""Assembles the chunks of a Chat Completions stream, in every provider's dialect, into one message."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bot.agent.client import Answer, new_call
from bot.agent.model import ToolCall

# Finish reasons. After OpenAI's own come Zhipu's, then Mistral's and DeepSeek's.
_STOPPED_SHORT = ("length", "network_error", "model_length", "error", "insufficient_system_resource")


@dataclass
class _PartialCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    echo: dict[str, Any] = field(default_factory=dict)


class Chunks(Answer):
    def __init__(self, on_text: Callable[[str], None]) -> None:
        super().__init__(on_text)
        self._calls: list[_PartialCall] = []

    def read(self, event: dict[str, Any]) -> str:
        if usage := event.get("usage"):
            self.prompt_tokens, self.completion_tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
        if not (choices := event.get("choices")):  # Azure's first chunk, and the usage at the end.
            return ""
        self.finish_reason = choices[0].get("finish_reason") or self.finish_reason
        delta = choices[0].get("delta") or {}
        for part in delta.get("tool_calls") or ():
            self._add_to_call(part)
        self._add_to_echo(delta)
        content = delta.get("content") or delta.get("refusal") or ""
        if isinstance(content, list):  # Mistral's reasoning models mix thinking and text parts.
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        return content

    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(
            new_call(call.name, call.arguments, call.echo) for call in self._calls if call.name or call.arguments
        )

    def cut_off(self, ended: bool) -> bool:
        """Either ending will do: OpenRouter can leave out the reason, and others `[DONE]`."""
        return self.finish_reason in _STOPPED_SHORT or not (self.finish_reason or ended)

    def _add_to_call(self, part: dict[str, Any]) -> None:
        function = part.get("function") or {}
        call_id, name = part.get("id") or "", function.get("name") or ""
        call = self._call_for(part.get("index"), call_id, name)
        # Later parts may repeat the id and name (OpenRouter) or blank them (Qwen, Mistral).
        call.id, call.name = call.id or call_id, call.name or name
        if (arguments := function.get("arguments")) is not None:  # Some llama.cpp builds send an object.
            call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        if signature := part.get("extra_content"):  # Gemini's, which may come in a part of its own.
            call.echo["extra_content"] = signature

    def _call_for(self, index: int | None, call_id: str, name: str) -> _PartialCall:
        """An index alone cannot tell: Gemini and Mistral omit it, and gateways leave it at 0 throughout."""
        candidates = [call for call in reversed(self._calls) if index in (None, call.index)]
        if call_id:
            candidates = [call for call in candidates if call.id == call_id or not (call.id or call.name)]
        elif name and index is None:
            candidates = [call for call in candidates if not call.name]
        elif name:
            candidates = [call for call in candidates if call.name in ("", name)]
        if candidates:
            return candidates[0]
        self._calls.append(_PartialCall(index))
        return self._calls[-1]

    def _add_to_echo(self, delta: dict[str, Any]) -> None:
        """Keeps what a provider wants back. Plain `reasoning` is not among it: nobody asks for that."""
        if reasoning := delta.get("reasoning_content"):
            self.echo["reasoning_content"] = self.echo.get("reasoning_content", "") + reasoning
        if signature := delta.get("extra_content"):
            self.echo["extra_content"] = signature
        for fragment in delta.get("reasoning_details") or ():
            _add_detail(self.echo.setdefault("reasoning_details", []), fragment)


def _add_detail(details: list[dict[str, Any]], fragment: dict[str, Any]) -> None:
    """OpenRouter streams a block of reasoning in fragments under one index, with the signature last."""
    place = (fragment.get("type"), fragment.get("index"))
    block = next((block for block in details if (block.get("type"), block.get("index")) == place), None)
    if block is None or "data" in fragment:  # Encrypted blocks come whole, and may share an index.
        details.append(dict(fragment))
        return
    for key, value in fragment.items():
        if value:
            block[key] = (block.get(key) or "") + value if key in ("text", "summary") else value

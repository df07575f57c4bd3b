"""The seam between the loop and any model: the messages that cross it, and how a call fails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from tools.toolbox import Schema


@dataclass(frozen=True)
class ToolCall:
    id: str
    """Ours, never the provider's, which can be missing or repeated: nine letters or digits."""
    name: str
    arguments: str
    """JSON text as the model wrote it, which may be broken."""
    echo: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    """On a tool's result, the call that it answers."""
    provider: str = ""
    """On the model's message, who wrote it. Only they get its `echo` fields, and its calls', back."""
    echo: dict[str, Any] = field(default_factory=dict)
    images: tuple[str, ...] = ()
    """On a user's message, pictures as data URLs."""


@dataclass(frozen=True)
class Completion:
    message: Message
    finish_reason: str | None
    cut_off: bool
    """The model was stopped short, so its calls may be partial and must not run."""
    prompt_tokens: int
    completion_tokens: int
    """Both are estimates where the provider reports no usage."""


class ModelError(Exception):
    """A failed call. It holds a kind and no text, since a provider's text can quote the prompt."""

    def __init__(self, kind: Literal["unavailable", "quota", "overflow", "filtered", "bad_call", "rejected"]):
        super().__init__(kind)
        self.kind = kind


class Model(Protocol):
    async def complete(
        self,
        system: str,
        messages: Sequence[Message],
        tools: Sequence[Schema],
        on_text: Callable[[str], None],
    ) -> Completion:
        """Ask once. `on_text` gets each piece of visible text as it arrives. Raises `ModelError`."""


def estimate_tokens(text: str) -> int:
    """Near enough for budgets, in any script: three bytes of UTF-8 to a token."""
    return len(text.encode(errors="replace")) // 3

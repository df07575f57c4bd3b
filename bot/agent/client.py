"""What the clients of both APIs share: one streamed request, read into a `Completion`."""

import secrets
import string
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from bot.agent.endpoint import Endpoint
from bot.agent.model import Completion, Message, ModelError, ToolCall, estimate_tokens
from bot.agent.providers import Profile
from bot.agent.thinking import ThinkFilter
from tools.toolbox import Schema

_FILTERED = ("content_filter", "sensitive")  # The second is Zhipu's.
_IMAGE_TOKENS = 1000


class Answer(ABC):
    """Gathers one stream's events."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self.finish_reason: str | None = None
        self.prompt_tokens: int | None = None
        self.completion_tokens: int | None = None
        self.echo: dict[str, Any] = {}
        self._on_text = on_text
        self._think = ThinkFilter()
        self._text: list[str] = []

    @abstractmethod
    def read(self, event: dict[str, Any]) -> str:
        """Takes the next event, and returns the text in it."""

    @abstractmethod
    def calls(self) -> tuple[ToolCall, ...]: ...

    @abstractmethod
    def cut_off(self, ended: bool) -> bool:
        """`ended` says whether the stream's last event came."""

    def add(self, *events: dict[str, Any]) -> None:
        """Events that arrived together are shown as one piece, which is much cheaper to make safe."""
        try:
            text = self._think.feed("".join(map(self.read, events)))
        except (AttributeError, LookupError, TypeError):  # JSON, but in no shape that an event has.
            raise ModelError("unavailable") from None
        self._show(text)

    def close(self, provider: str) -> Message:
        self._show(self._think.close())
        return Message("assistant", "".join(self._text), self.calls(), provider=provider, echo=self.echo)

    def _show(self, text: str) -> None:
        if text:
            self._text.append(text)
            self._on_text(text)


class Client(ABC):
    """A `Model`. `overrides` are laid over the provider's request parameters; a value of None removes one."""

    path: str

    def __init__(self, endpoint: Endpoint, name: str, overrides: dict[str, Any]) -> None:
        self.profile = self.profile_for(endpoint.url, name)
        # The name counts too, as one gateway fronts many makers. This is stored, so it omits any password.
        self.provider = f"{name}@{urlsplit(endpoint.url).netloc.rpartition('@')[2]}{self.path}"
        self._endpoint = endpoint
        self._name = name
        self._overrides = overrides

    @abstractmethod
    def profile_for(self, url: str, name: str) -> Profile: ...

    @abstractmethod
    def _prompt(self, system: str, messages: Sequence[Message], tools: Sequence[Schema]) -> dict[str, Any]: ...

    @abstractmethod
    def _answer(self, on_text: Callable[[str], None]) -> Answer: ...

    async def complete(
        self,
        system: str,
        messages: Sequence[Message],
        tools: Sequence[Schema],
        on_text: Callable[[str], None],
    ) -> Completion:
        request = {**self.profile.parameters, **self._overrides, "model": self._name, "stream": True}
        request |= self._prompt(system, messages, tools)
        body = {key: value for key, value in request.items() if value is not None}
        answer = self._answer(on_text)
        ended = await self._endpoint.stream(self.path, body, answer.add)
        if answer.finish_reason in _FILTERED:
            raise ModelError("filtered")
        message = answer.close(self.provider)
        return Completion(
            message,
            finish_reason=answer.finish_reason,
            cut_off=answer.cut_off(ended),
            prompt_tokens=answer.prompt_tokens or estimate_tokens(f"{system}{tools}") + sum(map(_estimate, messages)),
            completion_tokens=answer.completion_tokens or _estimate(message),
        )


def new_call(name: str, arguments: str, echo: dict[str, Any]) -> ToolCall:
    """Its id is nine letters or digits, the one form that every provider takes back."""
    id = "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))
    # For a tool that takes none, vLLM sends no arguments and Groq sends "null".
    return ToolCall(id, name, "{}" if arguments.strip() in ("", "null") else arguments, echo)


def _estimate(message: Message) -> int:
    words = message.text + "".join(call.name + call.arguments for call in message.calls)
    return estimate_tokens(words) + len(message.images) * _IMAGE_TOKENS

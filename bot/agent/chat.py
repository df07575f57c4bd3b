"""A `Model` that speaks the Chat Completions API, which nearly every provider offers."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from bot.agent.chunks import Assembler
from bot.agent.endpoint import Endpoint
from bot.agent.model import Completion, Message, ModelError, estimate_tokens
from bot.agent.providers import profile_for
from bot.agent.transcript import transcript
from tools.toolbox import Schema

# Finish reasons. After OpenAI's own come Zhipu's, then Mistral's and DeepSeek's.
_FILTERED = ("content_filter", "sensitive")
_STOPPED_SHORT = ("length", "network_error", "model_length", "error", "insufficient_system_resource")
_IMAGE_TOKENS = 1000


class ChatModel:
    """`overrides` are laid over the provider's request parameters; a value of None removes one."""

    def __init__(self, endpoint: Endpoint, name: str, overrides: dict[str, Any]) -> None:
        self.profile = profile_for(endpoint.url, name)
        # The name counts too, as one gateway fronts many makers. This is stored, so it omits any password.
        self.provider = f"{name}@{urlsplit(endpoint.url).netloc.rpartition('@')[2]}"
        self._endpoint = endpoint
        self._name = name
        self._overrides = overrides

    async def complete(
        self,
        system: str,
        messages: Sequence[Message],
        tools: Sequence[Schema],
        on_text: Callable[[str], None],
    ) -> Completion:
        request = self._request(system, messages, tools)
        answer = Assembler()

        def on_chunk(chunk: dict[str, Any]) -> None:
            try:
                text = answer.add(chunk)
            except (AttributeError, LookupError, TypeError):  # JSON, but in no shape that a chunk has.
                raise ModelError("unavailable") from None
            if text:
                on_text(text)

        done = await self._endpoint.stream("/chat/completions", request, on_chunk)
        reason = answer.finish_reason
        if reason in _FILTERED:
            raise ModelError("filtered")
        if text := answer.close():
            on_text(text)
        message = answer.message(self.provider)
        return Completion(
            message,
            finish_reason=reason,
            # Either ending will do: OpenRouter can leave out the reason, and others `[DONE]`.
            cut_off=reason in _STOPPED_SHORT or not (reason or done),
            prompt_tokens=answer.usage.get("prompt_tokens") or _estimate_read(system, messages, tools),
            completion_tokens=answer.usage.get("completion_tokens") or _estimate_written(message),
        )

    def _request(self, system: str, messages: Sequence[Message], tools: Sequence[Schema]) -> dict[str, Any]:
        request = {
            **self.profile.parameters,
            **self._overrides,
            "model": self._name,
            "stream": True,
            "messages": transcript(system, messages, self.provider, self.profile),
            "tools": [{"type": "function", "function": vars(tool)} for tool in tools] or None,
        }
        return {key: value for key, value in request.items() if value is not None}


def _estimate_read(system: str, messages: Sequence[Message], tools: Sequence[Schema]) -> int:
    pictures = sum(len(message.images) for message in messages)
    return estimate_tokens(f"{system}{tools}") + sum(map(_estimate_written, messages)) + pictures * _IMAGE_TOKENS


def _estimate_written(message: Message) -> int:
    return estimate_tokens(message.text + "".join(call.name + call.arguments for call in message.calls))

"""A `Model` that speaks the Responses API, statelessly: the provider stores nothing, and gets it all each time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bot.agent.client import Answer, Client
from bot.agent.items import Output, input_items
from bot.agent.model import Completion, Message, ModelError
from bot.agent.providers import Profile, responses_profile
from tools.toolbox import Schema


class ResponsesModel(Client):
    path = "/responses"

    def profile_for(self, url: str, name: str) -> Profile:
        return responses_profile(url, name)

    async def complete(
        self,
        system: str,
        messages: Sequence[Message],
        tools: Sequence[Schema],
        on_text: Callable[[str], None],
    ) -> Completion:
        try:
            return await super().complete(system, messages, tools, on_text)
        except ModelError as error:
            if error.kind != "rejected" or not any(m.echo and m.provider == self.provider for m in messages):
                raise
        # Reasoning that was encrypted for another account is refused, and would end the thread for good.
        return await super().complete(system, [replace(m, echo={}) for m in messages], tools, on_text)

    def _prompt(self, system: str, messages: Sequence[Message], tools: Sequence[Schema]) -> dict[str, Any]:
        return {
            "input": input_items(system, messages, self.provider, self.profile),
            # Left out, `strict` is true here, which makes every optional parameter required.
            "tools": [{"type": "function", **vars(tool), "strict": False} for tool in tools] or None,
        }

    def _answer(self, on_text: Callable[[str], None]) -> Answer:
        return Output(on_text)

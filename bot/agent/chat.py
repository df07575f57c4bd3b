"""A `Model` that speaks the Chat Completions API, which nearly every provider offers."""

from collections.abc import Callable, Sequence
from typing import Any

from bot.agent.chunks import Chunks
from bot.agent.client import Answer, Client
from bot.agent.model import Message
from bot.agent.providers import Profile, chat_profile
from bot.agent.transcript import transcript
from tools.toolbox import Schema


class ChatModel(Client):
    path = "/chat/completions"

    def profile_for(self, url: str, name: str) -> Profile:
        return chat_profile(url, name)

    def _prompt(self, system: str, messages: Sequence[Message], tools: Sequence[Schema]) -> dict[str, Any]:
        return {
            "messages": transcript(system, messages, self.provider, self.profile),
            "tools": [{"type": "function", "function": vars(tool)} for tool in tools] or None,
        }

    def _answer(self, on_text: Callable[[str], None]) -> Answer:
        return Chunks(on_text)

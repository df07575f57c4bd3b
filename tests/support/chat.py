"""The real model client, connected to a scripted server."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from bot.agent.chat import ChatModel
from bot.agent.client import Client
from bot.agent.endpoint import Endpoint
from bot.agent.model import Message
from tests.support.scripted_model import ScriptedModel
from tools.network import Network
from tools.toolbox import Schema

DIRECT = Network()
HELLO = Message("user", "Hello")
GET_TICKET = Schema("get_ticket", "Read a ticket.", {"type": "object", "properties": {}})


@dataclass
class Chat:
    server: ScriptedModel
    model: Client
    shown: list = field(default_factory=list)

    async def ask(self, *messages, tools=(GET_TICKET,)):
        return await self.model.complete("Be brief.", messages or [HELLO], tools, self.shown.append)

    async def answer_to(self, step):
        self.server.will(step)
        return await self.ask()

    @property
    def sent(self):
        return self.server.requests[-1]


@asynccontextmanager
async def connected(name="any-model", provider=None, as_if_at=None, overrides=None, client=ChatModel, patience=30):
    """`as_if_at` picks the profile for that URL. Requests still go to loopback."""
    async with ScriptedModel(provider) as server, Endpoint(server.url, "key", DIRECT, patience) as endpoint:
        model = client(endpoint, name, overrides or {})
        if as_if_at:
            model.profile = model.profile_for(as_if_at, name)
        yield Chat(server, model)
        assert not server.refusals


def results(message):
    return [Message("tool", '{"ok": true}', call_id=call.id) for call in message.calls]


def calls_of(completion):
    return [(call.name, call.arguments) for call in completion.message.calls]


def part(index=None, call_id=None, **function):
    """One entry of a delta's `tool_calls`."""
    entry = {"index": index, "id": call_id, "function": function}
    return {key: value for key, value in entry.items() if value is not None}

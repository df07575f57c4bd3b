"""The built-in desk, as one of the systems under test."""

from uuid import uuid4

from redis.asyncio import Redis

from tools import Caller
from tools.tickets.builtin import BuiltinDesk


class Builtin:
    def __init__(self, redis_url):
        self.settings = {"ticket_system": "builtin"}
        self._redis = Redis.from_url(redis_url, decode_responses=True)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self._redis.aclose()

    def hire(self, email, name):
        """Its accounts are Slack's."""

    async def reply(self, id, text, **fields):
        desk = BuiltinDesk(self._redis)
        await desk.write_as_staff(await desk.ticket(id), Caller("UAGENT", "Agent"), uuid4().hex, text, **fields)

    async def set_open(self, id, open):
        await self.reply(id, "", status="open" if open else "closed")

"""The ticket system that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redis.asyncio import Redis

from bot.settings import Settings
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Desk


@asynccontextmanager
async def open_desk(settings: Settings, redis: Redis) -> AsyncIterator[Desk]:
    yield BuiltinDesk(redis)

"""Runs an operator's command against the stored data, beside a running Deskhand or without one."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from redis.exceptions import RedisError

from bot.errors import SetupError
from bot.logs import configure_logs
from bot.settings import Settings, load_settings
from bot.store.connection import Store, open_store

T = TypeVar("T")


def operate(command: Callable[[Settings, Store], Awaitable[T]], *, may_be_new: bool = False) -> T:
    async def run(settings: Settings) -> T:
        if not (may_be_new or settings.redis_url or (settings.data_dir / "redis").is_dir()):
            raise SetupError(f"There is no data in {settings.data_dir}. Set DATA_DIR or REDIS_URL as `serve` has it.")
        async with open_store(settings) as store:
            return await command(settings, store)

    configure_logs("", [], silent=True)  # Standard output is the command's own.
    try:
        return asyncio.run(run(load_settings()))
    except RedisError as error:
        raise SetupError(f"Redis failed part-way ({type(error).__name__}). It is safe to run this again.") from None

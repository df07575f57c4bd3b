"""Opens the Redis that holds everything, and refuses data from a newer Deskhand."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import AuthenticationError, RedisError

from bot.errors import SetupError
from bot.settings import Settings
from bot.store.embedded import embedded_redis
from bot.store.gathering import GatheringRedis

FORMAT_VERSION = 1
FORMAT_KEY = "deskhand:format"


@dataclass(frozen=True)
class Store:
    url: str
    redis: Redis


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    with ExitStack() as server:
        url = settings.redis_url or server.enter_context(embedded_redis(settings.data_dir))
        if url.startswith("rediss:") and settings.ssl_cert_file:
            url = with_options(url, ssl_ca_certs=settings.ssl_cert_file)
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=64,
            timeout=10,
            socket_timeout=10,
            socket_connect_timeout=3,
            decode_responses=True,
        )
        async with GatheringRedis.from_pool(pool) as redis:
            await _check(redis)
            yield Store(url, redis)


def with_options(url: str, **options: Any) -> str:
    return f"{url}{'&' if '?' in url else '?'}{urlencode(options)}"


def check_format(version: int, holder: str) -> None:
    if version > FORMAT_VERSION:
        raise SetupError(
            f"{holder} holds data in format {version}, and this Deskhand reads up to format {FORMAT_VERSION}. "
            "Upgrade Deskhand. Nothing was changed."
        )


async def _check(redis: Redis) -> None:
    try:
        await redis.set(FORMAT_KEY, FORMAT_VERSION, nx=True)
        check_format(int(await redis.get(FORMAT_KEY) or 0), "Redis")
    except AuthenticationError:
        raise SetupError("Redis refused the user name or password in REDIS_URL.") from None
    except RedisError as error:
        raise SetupError(
            f"Redis cannot be reached or written to ({type(error).__name__}). "
            "Check that it is running, and that REDIS_URL names it."
        ) from None

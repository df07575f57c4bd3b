"""The HTTP port: health, metrics, and Slack's signed requests."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST
from redis.exceptions import RedisError

from bot.errors import SetupError

Check = Callable[[], Awaitable[object]]
CHECK_SECONDS = 2


@asynccontextmanager
async def listening(
    host: str,
    port: int,
    checks: Mapping[str, Check],
    metrics: Callable[[], Awaitable[bytes]],
    slack: Handler | None,
) -> AsyncIterator[int]:
    """Yields the port, which the system chooses if `port` is 0."""

    async def alive(_: web.Request) -> web.Response:
        return web.json_response({"alive": True})

    async def ready(_: web.Request) -> web.Response:
        results = {name: await _passes(check) for name, check in checks.items()}
        return web.json_response(results, status=200 if all(results.values()) else 503)

    async def measured(_: web.Request) -> web.Response:
        return web.Response(body=await metrics(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes([web.get("/healthz", alive), web.get("/readyz", ready), web.get("/metrics", measured)])
    if slack:
        app.router.add_post("/slack/events", slack)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, backlog=2048).start()
        except OSError as error:
            raise SetupError(f"Cannot listen on {host}:{port} ({error.strerror}). Change HOST or PORT.") from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


async def _passes(check: Check) -> bool:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            return bool(await check())
    except (RedisError, TimeoutError):
        return False

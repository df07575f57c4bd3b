"""Runs Deskhand until it is told to stop."""

import asyncio
import gc
import resource
import signal
from contextlib import suppress

import structlog
import uvloop

from bot import app
from bot.errors import SetupError
from bot.settings import load_settings

OPEN_FILES = 8192  # Each turn in flight holds a few sockets, and many systems start at 256 or 1,024.


def serve(*, receive: bool, work: bool) -> None:
    settings = load_settings()
    _allow_more_sockets()

    async def main() -> None:
        async with app.run(settings, receive=receive, work=work) as running:
            gc.freeze()  # Or each full collection would walk every imported module, while all turns wait.
            await until_stopped(running)

    uvloop.run(main())


async def until_stopped(running: app.Running) -> None:
    stop = asyncio.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await asyncio.wait([asyncio.create_task(stop.wait()), *running.tasks], return_when=asyncio.FIRST_COMPLETED)
    structlog.get_logger().info("stopping")
    if not stop.is_set():
        raise SetupError("A worker stopped unexpectedly. Its work is safe in Redis: start Deskhand again.")


def _allow_more_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(OPEN_FILES, hard)), hard))

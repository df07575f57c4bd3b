"""Ends tasks that use Redis. Python 3.11's `wait_for`, which redis-py uses, can swallow a cancellation."""

import asyncio
from typing import Any


async def cancel_until_done(*tasks: asyncio.Task[Any], grace: float) -> None:
    """`grace` is the seconds that they get to clean up before each further cancellation."""
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=grace)

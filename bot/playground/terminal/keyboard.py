"""Reads standard input without blocking the bot, which runs in the same event loop."""

import asyncio
import os
import sys
import threading
from contextlib import suppress


def typed_lines() -> asyncio.Queue[str | None]:
    """Each line as it comes, and then `None`."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str | None]()

    def read() -> None:
        # Not `sys.stdin` itself: Python aborts at exit if a thread is still waiting on that.
        with suppress(RuntimeError), os.fdopen(os.dup(sys.stdin.fileno()), encoding="utf-8", errors="replace") as keys:
            try:
                for line in keys:
                    loop.call_soon_threadsafe(lines.put_nowait, line.strip())
            finally:
                loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=read, name="keyboard", daemon=True).start()
    return lines

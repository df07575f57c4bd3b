"""Runs a bot as a process of its own, and reads what it and its children use."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import psutil

from bot.settings import Settings

ROOT = Path(__file__).resolve().parents[2]
FOR_DOWNLOADS = {"https_proxy", "ssl_cert_file"}
STOP_SECONDS = 20


class Failed(Exception):
    """A measure could not be taken."""


@dataclass(frozen=True)
class Process:
    child: asyncio.subprocess.Process
    output: Path
    began: float

    def cpu(self) -> float:
        """Seconds so far, in all threads, the embedded Redis's among them."""
        return sum(sum(each.cpu_times()[:2]) for each in self._family())

    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in self._family()) / 1e6

    def own_megabytes(self) -> float:
        """Without the embedded Redis."""
        return psutil.Process(self.child.pid).memory_info().rss / 1e6

    async def until(self, happened: Callable[[], object], within: float = 300) -> float:
        """The seconds from its start."""
        while not happened():
            if self.child.returncode is not None or time.perf_counter() - self.began > within:
                raise Failed(f"A bot did not start. Its output ends:\n{self.output.read_text()[-2000:]}")
            await asyncio.sleep(0.01)
        return time.perf_counter() - self.began

    async def logs(self, *events: str) -> float:
        def logged() -> bool:
            text = self.output.read_text()
            if '"embedding_failed"' in text:
                raise Failed("The embedding model cannot be loaded. `deskhand doctor` says why.")
            return all(f'"event": "{event}"' in text for event in events)

        return await self.until(logged)

    def _family(self) -> list[psutil.Process]:
        parent = psutil.Process(self.child.pid)
        return [parent, *parent.children(recursive=True)]


@asynccontextmanager
async def running(arguments: Sequence[str], settings: Mapping[str, object], folder: Path) -> AsyncIterator[Process]:
    """`python -m ARGUMENTS`, with none of the settings of a real installation: no `.env`, and none inherited."""
    ours = Settings.model_fields.keys() - FOR_DOWNLOADS
    environment = {name: value for name, value in os.environ.items() if name.lower() not in ours}
    environment |= {"PYTHONPATH": str(ROOT), "NO_PROXY": "127.0.0.1"}
    environment |= {name: str(value) for name, value in settings.items()}
    output, began = folder / f"{uuid4().hex}.log", time.perf_counter()
    with output.open("wb") as file:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", *arguments),
            env=environment,
            cwd=folder,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )
    try:
        yield Process(child, output, began)
    finally:
        with suppress(ProcessLookupError):
            child.terminate()
            try:
                await asyncio.wait_for(child.wait(), STOP_SECONDS)
            except TimeoutError:
                child.kill()
        await child.wait()

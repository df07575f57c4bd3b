"""A company whose Deskhand runs as real processes, beside a Redis that can be killed."""

import asyncio
import os
import signal
import sys
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.playground.workspace import Workspace
from bot.settings import Settings
from bot.store.embedded import OPTIONS, SOCKET, embedded_redis
from tests.chaos.checker import check
from tests.chaos.crowd import Crowd
from tests.chaos.outside import SETTLE_SECONDS, TOOL_SECONDS, Blabbermouth, StormyDesk, StormySlack, Weather
from tests.support.office import SCOPES, Office
from tests.support.people import eventually
from tests.support.shared import ROOT

LEASE = Settings.model_fields["lease_seconds"].default
RECEIVER, WORKER = ("serve", "--no-worker"), ("worker",)


class Fleet:
    def __init__(self, office, desk, weather, settings):
        self.office, self.desk, self.weather = office, desk, weather
        self.crowd = Crowd(office, desk, weather)
        self.running = {RECEIVER: [], WORKER: []}
        self.last_change = time.monotonic()
        office.program = [sys.executable, str(ROOT / "tests/chaos/rigged.py")]
        office.settings |= desk.settings | {"pythonpath": ROOT, "embedding_model": "none", "lease_seconds": LEASE}
        # Shorter than their defaults, so that a lost write is known to be lost within a run.
        office.settings |= {"tool_seconds": TOOL_SECONDS, "settle_seconds": SETTLE_SECONDS, **settings}
        office.workspace.subscribe(self._changed)

    def _changed(self, change):
        self.last_change = time.monotonic()
        if message := change.message:
            self.weather.log(f"{change.kind} {message.ts} in {message.root_ts} {message.metadata} {message.shown!r}")

    async def start(self, role, **settings):
        """As a supervisor would, it tries again if the process starts while Redis is away."""
        for _ in range(5):
            process = await self.office.spawn(*role, **settings)
            await eventually(lambda p=process: p.returncode is not None or '"ready"' in p.log.read_text(), within=60)
            if process.returncode is None:
                self.running[role].append(process)
                return process
        raise AssertionError(process.log.read_text())

    async def kill(self, role):
        (await self._pick(role)).kill()
        self.weather.note("worker killed" if role is WORKER else "receiver killed")
        await self.start(role)

    async def pause(self):
        process = await self._pick(WORKER)
        process.send_signal(signal.SIGSTOP)
        self.weather.note("worker paused")
        await asyncio.sleep(LEASE * self.weather.chance.uniform(1.6, 2))
        process.send_signal(signal.SIGCONT)
        self.weather.log("worker resumed")
        self.running[WORKER].append(process)

    async def kill_redis(self):
        os.kill(await eventually(self._redis_process, within=30), signal.SIGKILL)
        self.weather.note("redis killed")

    async def verdict(self, quiet, within):
        """Once Slack has been still for `quiet` seconds with nothing wrong, or else after `within` seconds."""
        deadline = time.monotonic() + within
        while True:
            await asyncio.sleep(1)
            if (late := time.monotonic() > deadline) or time.monotonic() - self.last_change > quiet:
                verdict = check(self.crowd, self.office.workspace, self.desk)
                if late or not verdict.broken:
                    return verdict

    async def _pick(self, role):
        running = await eventually(lambda: self.running[role], within=60)
        return running.pop(self.weather.chance.randrange(len(running)))

    async def _redis_process(self):
        with suppress(RedisError):  # It is still away from last time.
            return (await self.office.redis.info("server"))["process_id"]


@asynccontextmanager
async def open_fleet(seed, server=None, logs=None, **settings):
    """`server` is the path of a redis-server to use in place of the embedded one. `logs` is a folder to keep."""
    if logs:
        Path(logs).mkdir(parents=True, exist_ok=True)  # noqa: ASYNC240
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        scratch = (
            tempfile.mkdtemp(prefix=f"seed-{seed}-", dir=logs)
            if logs
            else stack.enter_context(tempfile.TemporaryDirectory())
        )
        folder = Path(scratch)
        weather = Weather(seed, stack.enter_context((folder / "trace").open("w")))
        url = await enter(_supervised(server, folder)) if server else stack.enter_context(embedded_redis(folder))
        slack = await enter(StormySlack(Workspace(), weather))
        slack.scopes = set(SCOPES)
        desk = await enter(StormyDesk(weather))
        office = Office(stack, slack, await enter(Blabbermouth(weather)), url, folder)
        stack.push_async_callback(office.redis.aclose)
        fleet = Fleet(office, desk, weather, settings)
        yield fleet
        ended = [process for each in fleet.running.values() for process in each if process.returncode is not None]
        assert not ended, f"A process ended by itself: {ended[0].log.read_text()[-2000:]}"
        office.expects_refusals = True  # Repair means trying what may no longer be possible.
        await office.check()


@asynccontextmanager
async def _supervised(server, folder):
    async def keep_running():
        while True:
            process = await asyncio.create_subprocess_exec(server, *OPTIONS, "--logfile", "redis.log", cwd=folder)
            try:
                await process.wait()
            except asyncio.CancelledError:
                process.kill()
                await process.wait()
                raise
            await asyncio.sleep(1)

    url, supervisor = f"unix://{folder / SOCKET}", asyncio.create_task(keep_running())
    try:
        await eventually((folder / SOCKET).exists)
        async with Redis.from_url(url) as redis:
            await redis.ping()
        yield url
    finally:
        supervisor.cancel()
        await asyncio.gather(supervisor, return_exceptions=True)

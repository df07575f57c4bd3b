"""Background jobs on any number of machines, one at a time per subject. The only module that knows pydocket."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import Annotated, Self, cast
from uuid import uuid4

import structlog
from docket import ConcurrencyLimit, Docket, Worker
from docket.dependencies import current_docket, current_execution
from redis import exceptions
from redis.asyncio import Redis

from bot.store.connection import with_options

log = structlog.get_logger()

Handler = Callable[[str], Awaitable[None]]
Chore = Callable[[], Awaitable[None]]
# A worker that wakes from a pause meets timeouts, and what it has just overwritten is on no agenda.
REDIS_GONE = (exceptions.ConnectionError, exceptions.TimeoutError)
ADD_SECONDS = 5
ADDS_AT_ONCE = 32
RESTART_TRIES = 20
RESTART_PAUSE = 0.25
FORGET_WORKERS_AFTER = 8  # Leases.
REMINDERS_COUNT_FOR = 2  # Leases, at most.

# pydocket never removes a worker from its consumer group. One that is still alive rejoins with its next read.
_FORGET_WORKERS = """
for _, flat in ipairs(redis.call('XINFO', 'CONSUMERS', KEYS[1], ARGV[1])) do
  local worker = {}
  for i = 1, #flat, 2 do worker[flat[i]] = flat[i + 1] end
  if worker.pending == 0 and worker.idle > tonumber(ARGV[2]) then
    redis.call('XGROUP', 'DELCONSUMER', KEYS[1], ARGV[1], worker.name)
  end
end
"""


class Later(Exception):
    """Something outside is down. The work is sound, and comes up again."""


class OneAtATime(ConcurrencyLimit):
    """pydocket renews a job and its slot on separate timers, a quarter of a lease long. So a dead worker's job can
    come back just before its slot lapses, and would then be parked behind itself for a whole further lease.
    """

    async def __aenter__(self) -> Self:
        execution, docket = current_execution.get(), current_docket.get()
        if execution.redelivered:
            async with docket.redis() as redis:
                await redis.zrem(docket.key(f"concurrency:job:{execution.args[0]}"), execution.key)
        return await super().__aenter__()


class QuietWorker(Worker):
    """Nothing here cancels a job, and pydocket would wake ten times a second to listen for that."""

    async def _cancellation_listener(self) -> None:
        if self._processing_session:
            self._processing_session.cancellation_ready.set()


class Jobs:
    """A job is a kind and an id, nothing more: pydocket pickles arguments, and the state is in Redis anyway."""

    def __init__(self, docket: Docket, slots: int, lease: float) -> None:
        self._docket = docket
        self._slots = slots
        self._lease = lease
        self._adding = asyncio.Semaphore(ADDS_AT_ONCE)  # pydocket's pool raises when it is full.
        self._handlers: dict[str, Handler] = {}
        self._intervals: dict[str, float] = {}
        self._deadlines: set[asyncio.Timeout] = set()
        self.stopping = False

        async def run(job: Annotated[str, OneAtATime(1)]) -> None:
            await self._give_way_to_adds()
            kind, _, subject = job.partition(" ")
            if not await self._attempt(kind, lambda: self._handlers[kind](subject)) and kind not in self._intervals:
                await asyncio.sleep(0 if self.stopping else RESTART_PAUSE)
                await self.despite_restart(lambda: self.add(kind, subject))

        self._run = run
        docket.register(run)

    async def add(self, kind: str, subject: str) -> None:
        """Always adds: pydocket drops a repeated key while its job runs, and that job may be past looking."""
        await self._add(f"{kind} {subject}", key=uuid4().hex)

    async def remind(self, kind: str, subject: str) -> None:
        """Adds unless a recent reminder is still waiting or running.

        An old one does not count: pydocket looks only once at a job that is parked behind a slot, so if the slot's
        worker dies later, only a new job finds that out.
        """
        period = int(time.time() / (REMINDERS_COUNT_FOR * self._lease))
        await self._add(f"{kind} {subject}", key=f"remind-{kind}-{subject}-{period}")

    def every(self, seconds: float, name: str, chore: Chore) -> None:
        """One of the workers runs `chore` at this interval. Call it before `working`.

        pydocket's own perpetual tasks can go missing for a minute after a restart, so each worker keeps time.
        """
        self._handlers[name] = lambda _: chore()
        self._intervals[name] = seconds

    async def sweep(self, seconds: float, *chores: Chore) -> None:
        """For the chores that bring back lost jobs. Every worker runs them, so they rest on no job themselves."""
        while True:
            await asyncio.sleep(seconds)
            for chore in chores:
                await self._attempt("sweep", chore)
            if self.stopping:
                return

    @asynccontextmanager
    async def working(self, handlers: Mapping[str, Handler]) -> AsyncIterator[asyncio.Task[None]]:
        """Works until the block ends. A dead worker's job goes to another after a lease."""
        lease = self._lease
        self._handlers |= handlers
        self.every(FORGET_WORKERS_AFTER * lease, "forget_workers", self._forget_workers)
        worker = QuietWorker(
            self._docket,
            name=uuid4().hex,
            concurrency=self._slots,
            schedule_automatic_tasks=False,
            redelivery_timeout=timedelta(seconds=lease),
            reconnection_delay=timedelta(seconds=lease / 16),
            scheduling_resolution=timedelta(seconds=lease / 4),
            minimum_check_interval=timedelta(seconds=min(lease / 16, 0.5)),  # A new job does not wait for this.
        )

        async def work() -> None:
            async with worker:
                await worker.run_forever()

        running = asyncio.create_task(work())
        timers = [asyncio.create_task(self._keep_time(*each)) for each in self._intervals.items()]
        try:
            yield running
        finally:
            for timer in timers:
                timer.cancel()
            running.cancel()  # pydocket then takes nothing new, and waits for its jobs.
            with suppress(asyncio.CancelledError):
                await running

    async def despite_restart(self, write: Callable[[], Awaitable[object]]) -> object:
        """Waits out a restart of Redis, for a write that saves the work a wait or a strike."""
        for _ in range(RESTART_TRIES):
            if self.stopping:
                break
            with suppress(*REDIS_GONE):
                return await write()
            await asyncio.sleep(RESTART_PAUSE)
        return await write()

    def stop(self, grace: float) -> None:
        """Jobs get `grace` seconds to finish. What is left is handed to the next worker."""
        self.stopping = True
        for deadline in self._deadlines:
            deadline.reschedule(asyncio.get_running_loop().time() + grace)

    async def _keep_time(self, name: str, seconds: float) -> None:
        async def add_unless_another_has() -> None:
            async with self._docket.redis() as redis:
                ours = await redis.set(self._docket.key(f"turn:{name}"), 1, nx=True, px=max(1, int(seconds * 900)))
            if ours:
                await self.remind(name, "")

        while not self.stopping:
            await self._attempt(name, add_unless_another_has)
            await asyncio.sleep(seconds)

    async def _add(self, job: str, key: str) -> None:
        try:
            async with asyncio.timeout(ADD_SECONDS), self._adding:  # pydocket has no read timeout.
                await self._docket.add(self._run, key=key)(job)
        except TimeoutError:
            raise exceptions.TimeoutError from None

    async def _give_way_to_adds(self) -> None:
        """Slack's acknowledgements wait for them, and in a burst would otherwise fall behind the first turns."""
        async with self._adding:
            pass

    async def _forget_workers(self) -> None:
        docket, idle = self._docket, int(FORGET_WORKERS_AFTER * self._lease * 1000)
        async with docket.redis() as redis:
            await cast(Redis, redis).eval(_FORGET_WORKERS, 1, docket.stream_key, docket.worker_group_name, idle)

    async def _attempt(self, kind: str, work: Chore) -> bool:
        """False if the work must be handed back. After a failure, the work's agenda brings it up again."""
        if self.stopping:
            return False
        try:
            async with asyncio.timeout(None) as deadline:
                self._deadlines.add(deadline)
                await work()
        except Exception as error:
            if deadline.expired():
                return False
            log.warning("job_failed", kind=kind, error=error)
            if isinstance(error, REDIS_GONE):
                return False
        finally:
            self._deadlines.discard(deadline)
        return True


@asynccontextmanager
async def open_jobs(url: str, name: str, slots: int, lease: float) -> AsyncIterator[Jobs]:
    """Each name has its own slots, so that one sort of work never waits behind another."""
    # No socket_timeout: with one, redis-py sends through `wait_for`, which on Python 3.11 can swallow the cancellation
    # that ends a slot's renewal, and that subject's jobs then never run again. TCP keep-alive finds a dead server.
    url = with_options(url, max_connections=3 * slots + 2 * ADDS_AT_ONCE)
    # Heartbeats feed only pydocket's list of workers, which nothing here reads.
    async with Docket(
        f"deskhand:jobs:{name}", url, execution_ttl=timedelta(0), heartbeat_interval=timedelta(minutes=1)
    ) as docket:
        yield Jobs(docket, slots, lease)

"""The items that a worker has taken from a lane, and the journal that a rerun picks up."""

from dataclasses import dataclass

from redis.exceptions import RedisError

from bot.queue.jobs import Later
from bot.store.atomic import Command, Guarded

INTERRUPTIONS = (Later, RedisError, TimeoutError)
"""Presumed to be no fault of the batch, which is run again later."""


class LeaseLost(Exception):
    """Another worker has the lane now."""


@dataclass(frozen=True)
class Batch:
    id: str
    """The same on every rerun."""
    bodies: list[str]
    rerun: bool
    strikes: int
    """Attempts that ended in a crash or a fault of ours."""
    interruptions: int
    notes: dict[str, str]
    key: str
    epoch: str
    fence: Guarded

    async def note(self, name: str, value: str, *together: Command) -> None:
        """Records a step for a rerun to find, atomically with any other writes."""
        await self.write(("HSET", self.key, f"note:{name}", value), *together)
        self.notes[name] = value

    async def write(self, *commands: Command) -> None:
        """A worker that lost its lease runs on, so every write checks the lane's epoch."""
        if not await self.fence.write(self.key, self.epoch, commands):
            raise LeaseLost

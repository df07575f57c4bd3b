"""A kill at every step. Each of many like jobs is halted at a different step, and then their worker is killed."""

import asyncio
import re
import time
from dataclasses import dataclass

from tests.chaos.checker import MOVED, POINTER
from tests.chaos.crowd import answered_in
from tests.chaos.fleet import RECEIVER, WORKER, open_fleet
from tests.support.people import eventually

GOAL_SECONDS = 15


@dataclass(frozen=True)
class Scene:
    verb: str
    job: str
    """How the names of the jobs to halt begin."""
    copies: int
    """More than the job has steps."""
    private: bool = False
    streams: int = 10_000


SCENES = {
    "posted answer": Scene("say", "drain D", 40, private=True, streams=0),
    "streamed answer with a card": Scene("note", "drain C", 90),
    "move out of a channel": Scene("look", "drain C", 60),
    "arrival in the DM": Scene("look", "drain D", 75),
    "confirmed comment": Scene("note", "settle", 60, private=True),
    "confirmed new ticket": Scene("file", "settle", 60),
}


async def kill_at_each_step(scene, **options):
    """The verdict, the steps that were halted at, and the seconds from the kill to the last answer or receipt."""
    async with open_fleet(0, streams_per_minute=scene.streams, **options) as fleet:
        crowd, outcomes = fleet.crowd, []
        _, doomed = await asyncio.gather(fleet.start(RECEIVER), fleet.start(WORKER, chaos_halt=scene.job))
        for _ in range(scene.copies):
            await crowd.ask(crowd.thread(crowd.hire(), private=scene.private), scene.verb)
            await asyncio.sleep(0.02)

        def fates():
            return dict(re.findall(r"^job (\d+) (.+)$", doomed.log.read_text(), re.MULTILINE))

        await eventually(lambda: len(fates()) == scene.copies, within=30)
        halted = [fate for fate in fates().values() if fate != "finished"]
        assert fates()[str(scene.copies - 1)] == "finished", "The job has more steps than there are copies of it."
        await fleet.start(WORKER)
        fleet.running[WORKER].remove(doomed)
        fleet.office.workspace.subscribe(lambda change: _is_outcome(change, scene) and outcomes.append(time.time()))
        doomed.kill()
        killed = time.time()
        await eventually(lambda: outcomes, within=30)
        verdict = await fleet.verdict(quiet=4, within=45)
        return verdict, halted, max(outcomes) - killed


def _is_outcome(change, scene):
    """A card that is drawn a second time brings no news."""
    if not change.message or (
        change.previous and not change.previous.streaming and change.previous.shown == change.message.shown
    ):
        return False
    shown = change.message.shown
    return "✅" in shown if scene.job == "settle" else answered_in(change.message) or shown.startswith((POINTER, MOVED))

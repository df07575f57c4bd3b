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
WAVE = 20
UNHINDERED = 8
"""Once this many jobs have found no step left to halt at, every usual step has had its turn."""


@dataclass(frozen=True)
class Scene:
    verb: str
    job: str
    """How the names of the jobs to halt begin."""
    private: bool = False
    streams: int = 10_000


SCENES = {
    "posted answer": Scene("say", "drain D", private=True, streams=0),
    "streamed answer with a card": Scene("note", "drain C"),
    "move out of a channel": Scene("look", "drain C"),
    "arrival in the DM": Scene("look", "drain D"),
    "confirmed comment": Scene("note", "settle", private=True),
    "confirmed new ticket": Scene("file", "settle"),
}


async def kill_at_each_step(scene, **options):
    """The verdict, the steps that were halted at, and the seconds from the kill to the last answer or receipt."""
    async with open_fleet(0, streams_per_minute=scene.streams, **options) as fleet:
        outcomes = []
        _, doomed = await asyncio.gather(fleet.start(RECEIVER), fleet.start(WORKER, chaos_halt=scene.job))
        halted = await _halt_at_each_step(scene, fleet.crowd, doomed)
        await fleet.start(WORKER)
        fleet.running[WORKER].remove(doomed)
        fleet.office.workspace.subscribe(lambda change: _is_outcome(change, scene) and outcomes.append(time.time()))
        doomed.kill()
        killed = time.time()
        await eventually(lambda: outcomes, within=30)
        verdict = await fleet.verdict(quiet=4, within=45)
        return verdict, halted, max(outcomes) - killed


async def _halt_at_each_step(scene, crowd, worker):
    def fates():
        return list(dict(re.findall(r"^job (\d+) (.+)$", worker.log.read_text(), re.MULTILINE)).values())

    while fates().count("finished") < UNHINDERED:
        asked = len(fates()) + WAVE
        for _ in range(WAVE):
            await crowd.ask(crowd.thread(crowd.hire(), private=scene.private), scene.verb)
            await asyncio.sleep(0.02)
        await eventually(lambda asked=asked: len(fates()) == asked, within=30)
    return [fate for fate in fates() if fate != "finished"]


def _is_outcome(change, scene):
    """A card that is drawn a second time brings no news."""
    if not change.message or (
        change.previous and not change.previous.streaming and change.previous.shown == change.message.shown
    ):
        return False
    shown = change.message.shown
    return "✅" in shown if scene.job == "settle" else answered_in(change.message) or shown.startswith((POINTER, MOVED))

"""One seeded run: a crowd talks to two receivers and three workers while everything that can fail does."""

import asyncio
import random
from dataclasses import dataclass

from tests.chaos.fleet import RECEIVER, WORKER, open_fleet
from tests.chaos.outside import LONGEST_STALL, SETTLE_SECONDS

ODDS = 0.01
PATIENCE = 60


@dataclass(frozen=True)
class Size:
    threads: int = 200
    messages: int = 2000
    confirmations: int = 500
    seconds: float = 30
    """How long the faults last."""


SHORT = Size(threads=40, messages=400, confirmations=100, seconds=20)


async def storm(seed, size, *, patience=PATIENCE, **options):
    """The checker's verdict, and a count of the faults that were caused."""
    plan = random.Random(seed)
    # Far more streams than Slack allows, so that about half of the replies take each way.
    async with open_fleet(seed, streams_per_minute=size.messages // 2, **options) as fleet:
        await asyncio.gather(*(fleet.start(role) for role in [RECEIVER] * 2 + [WORKER] * 3))
        scripts = _scripts(fleet.crowd, plan, size)
        pace = size.seconds * size.threads / size.messages / 1.1
        fleet.weather.odds = ODDS
        talking = asyncio.gather(*(fleet.crowd.converse(thread, verbs, pace) for thread, verbs in scripts.items()))
        await _blows(fleet, plan, size.seconds)
        fleet.weather.odds = 0
        await asyncio.wait([talking], timeout=patience)
        verdict = await fleet.verdict(quiet=max(LONGEST_STALL / 2, SETTLE_SECONDS), within=patience)
        if not talking.done():
            verdict.faults["left hanging"].append("somebody is still waiting for a card")
            talking.cancel()
            await asyncio.gather(talking, return_exceptions=True)
        else:
            talking.result()
        return verdict, fleet.weather.struck


def _scripts(crowd, plan, size):
    """Each person has a channel thread, a third of them with a colleague, and most have a DM too."""
    people = [crowd.hire() for _ in range(size.threads * 3 // 5)]
    threads = [crowd.thread(*[person, people[n - 1]][: 1 + (n % 3 == 0)]) for n, person in enumerate(people)]
    threads += [crowd.thread(person, private=True) for person in people[: size.threads - len(threads)]]
    verbs = [plan.choice(["note", "note", "file"]) for _ in range(size.confirmations)]
    verbs += ["note cancel"] * (size.confirmations // 10) + ["look"] * (size.messages // 20)
    verbs += ["say"] * (size.messages - len(verbs))
    plan.shuffle(threads)
    scripts = {thread: verbs[n :: len(threads)] for n, thread in enumerate(threads)}
    for script in scripts.values():
        plan.shuffle(script)
    return scripts


async def _blows(fleet, plan, seconds):
    blows = [
        *[lambda: fleet.kill(WORKER)] * 3,
        *[lambda: fleet.kill(RECEIVER)] * 2,
        fleet.pause,
        *[fleet.kill_redis] * 2,
    ]
    plan.shuffle(blows)
    gap = seconds / (len(blows) + 1)

    async def deal(blow, at):
        await asyncio.sleep(at)
        await blow()

    dealt = [deal(blow, gap * (n + plan.uniform(0.5, 1.5))) for n, blow in enumerate(blows)]
    await asyncio.gather(asyncio.sleep(seconds), *dealt)

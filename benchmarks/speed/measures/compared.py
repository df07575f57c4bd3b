"""Deskhand beside the baseline: one question at a time, and many at once."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from statistics import median

from benchmarks.speed.lab import Lab
from benchmarks.speed.measures.load import KINDS, Cost, Start, burst, costing, warmed
from benchmarks.speed.office import Office, open_office
from benchmarks.speed.rows import Row, at_most, half, percentile, plain

SECONDS_APART = 3.6
"""Keeps within the default of 20 streams a minute, and gives both bots the same idle time between turns."""
IDLE_SECONDS = 30
ABOUT_HALF = 0.55
"""The model alone takes 1 s against 2 s, and the goal allows 100 ms more."""

streaming_to_all = partial(Office.deskhand, STREAMS_PER_MINUTE=1_000_000)


@dataclass(frozen=True)
class Singles:
    costs: dict[str, Cost]
    delays: list[float]
    """From the model's first token to the first text in Slack, on how-to questions."""
    idle_cpu: float

    def busy_ms(self, kind: str) -> float:
        """CPU per turn, less what the bot would have used in that time anyway."""
        cost = self.costs[kind]
        return 1000 * (cost.cpu - self.idle_cpu * cost.seconds) / len(cost.turns)

    def first_text(self, percent: int) -> float:
        return percentile((turn.first_text for turn in self.costs["how-to"].turns), percent)


async def single(lab: Lab) -> AsyncIterator[Row]:
    """One at a time"""
    ours, theirs = await asyncio.gather(_singles(lab, Office.deskhand), _singles(lab, Office.baseline))
    first = half("First text, median", "s", ours.first_text(50), theirs.first_text(50), charted=True)
    yield at_most(ABOUT_HALF * theirs.first_text(50), first, f"About half ({ABOUT_HALF})")
    yield plain("First text, p95", "s", ours.first_text(95), theirs.first_text(95))
    delays = (1000 * median(each.delays) for each in (ours, theirs))
    yield at_most(100, plain("First text after the answer's first token, median", "ms", *delays))
    for kind in KINDS:
        yield half(f"CPU per {kind} turn, above idling", "ms", ours.busy_ms(kind), theirs.busy_ms(kind), charted=True)
        yield half(f"CPU per {kind} turn, idle time included", "ms", ours.costs[kind].cpu_ms, theirs.costs[kind].cpu_ms)
    yield plain("Model calls per how-to turn", "calls", ours.costs["how-to"].calls, theirs.costs["how-to"].calls)
    yield plain("CPU per idle second", "ms", 1000 * ours.idle_cpu, 1000 * theirs.idle_cpu)


async def _singles(lab: Lab, start: Start) -> Singles:
    counts = {"how-to": lab.sizes.questions, "ticket": max(1, lab.sizes.questions // 2)}
    costs, delays = {}, []
    async with open_office(lab) as office:
        people = office.hire(sum(counts.values()))
        bot = await warmed(lab, office, start)
        before = bot.cpu()
        await asyncio.sleep(IDLE_SECONDS)
        idle_cpu = (bot.cpu() - before) / IDLE_SECONDS
        for kind, count in counts.items():
            async with costing(office, bot) as costs[kind]:
                for question in lab.corpus.sample(count, kind):
                    costs[kind].turns.append(turn := await office.ask(people.pop(), question))
                    if kind == "how-to":
                        delays.append(turn.began + turn.first_text - office.model.first_token_at)
                    await asyncio.sleep(turn.began + SECONDS_APART - time.perf_counter())
    return Singles(costs, delays, idle_cpu)


async def at_once(lab: Lab) -> AsyncIterator[Row]:
    """Many at once"""
    people = lab.sizes.people
    for kind in KINDS:
        default, streaming, theirs = await _bursts(lab, kind, Office.deskhand, streaming_to_all, Office.baseline)
        for label, ours in (("", default), (", all streamed", streaming)):
            name, charted = f"{people} {kind} turns{label}", not label
            yield half(f"{name}: complete answer, p95", "s", ours.p95, theirs.p95, charted=charted)
            yield half(f"{name}: CPU per turn", "ms", ours.cpu_ms, theirs.cpu_ms, charted=charted)
            yield at_most(1000, plain(f"{name}: acknowledgement, p99", "ms", ours.ack_ms, theirs.ack_ms))
            yield at_most(0, plain(f"{name}: lost", "", ours.lost, theirs.lost))
        calls = plain(f"Model calls per {kind} turn", "calls", default.calls, theirs.calls)
        yield at_most(1.15, calls) if kind == "how-to" else calls
        yield plain(f"Prompt tokens per {kind} turn", "tokens", default.tokens, theirs.tokens)
        yield plain(f"The harness's own CPU per {kind} turn", "ms", default.harness_ms, theirs.harness_ms)


async def _bursts(lab: Lab, kind: str, *starts: Start) -> list[Cost]:
    """The bots take turns. Each is given its median round by p95, or else its worst loss."""
    rounds = [[await burst(lab, start, lab.sizes.people, kind) for start in starts] for _ in range(lab.sizes.rounds)]
    ranked = [sorted(costs, key=lambda cost: (cost.lost, cost.p95)) for costs in zip(*rounds, strict=True)]
    return [costs[-1] if costs[-1].lost else costs[len(costs) // 2] for costs in ranked]


async def receiver(lab: Lab) -> AsyncIterator[Row]:
    """With a receiver of its own"""
    (cost,) = await _bursts(lab, "how-to", Office.deskhand_in_halves)
    name = f"{lab.sizes.people} how-to turns"
    yield at_most(300, plain(f"{name}: acknowledgement, p99", "ms", cost.ack_ms))
    yield plain(f"{name}: complete answer, p95", "s", cost.p95)
    yield at_most(0, plain(f"{name}: lost", "", cost.lost))


async def tiers(lab: Lab) -> AsyncIterator[Row]:
    """With Slack's rate tiers enforced"""
    # Side by side, as both mostly wait. The baseline needs ten minutes for 200 streams.
    ours, theirs = await asyncio.gather(
        *(
            burst(lab, start, lab.sizes.people, tiers=True, patience=lab.sizes.tier_seconds)
            for start in (Office.deskhand, Office.baseline)
        )
    )
    name = f"{lab.sizes.people} how-to turns"
    yield at_most(0, plain(f"{name}: unanswered after {lab.sizes.tier_seconds} s", "", ours.lost, theirs.lost))
    yield plain(f"{name}: complete answer, p95", "s", ours.p95, theirs.p95)

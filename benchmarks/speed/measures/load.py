"""Puts a load on a bot, and gathers what it cost."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from benchmarks.speed.lab import Lab
from benchmarks.speed.office import PATIENCE, Office, Turn, open_office
from benchmarks.speed.processes import Process
from benchmarks.speed.rows import percentile

Start = Callable[[Office], Awaitable[Process]]
KINDS = ("how-to", "ticket")


@dataclass
class Cost:
    turns: list[Turn] = field(default_factory=list)
    prompts: list[int] = field(default_factory=list)
    cpu: float = 0
    harness_cpu: float = 0
    seconds: float = 0
    megabytes: float = 0
    own_megabytes: float = 0

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.cpu / len(self.turns)

    @property
    def harness_ms(self) -> float:
        return 1000 * self.harness_cpu / len(self.turns)

    @property
    def calls(self) -> float:
        return len(self.prompts) / len(self.turns)

    @property
    def tokens(self) -> float:
        return sum(self.prompts) / len(self.turns)

    @property
    def lost(self) -> int:
        return sum(turn.lost for turn in self.turns)

    @property
    def p95(self) -> float:
        return percentile((turn.complete for turn in self.turns), 95)

    @property
    def ack_ms(self) -> float:
        return 1000 * percentile((turn.acknowledged for turn in self.turns), 99)


@asynccontextmanager
async def costing(office: Office, bot: Process) -> AsyncIterator[Cost]:
    """The block adds its turns."""
    office.model.prompts = []
    office.slack.calls.clear()  # The stand-in keeps each one, which a long run has no room for.
    cost, cpu, harness_cpu = Cost(prompts=office.model.prompts), bot.cpu(), time.process_time()
    began = time.perf_counter()
    yield cost
    cost.seconds = time.perf_counter() - began
    cost.cpu, cost.harness_cpu = bot.cpu() - cpu, time.process_time() - harness_cpu
    cost.megabytes, cost.own_megabytes = bot.megabytes(), bot.own_megabytes()


async def warmed(lab: Lab, office: Office, start: Start) -> Process:
    """Starts the bot and asks it one question of each kind, so that no first-use cost is counted."""
    people = office.hire(2)
    bot = await start(office)
    await office.ask_at_once(people, [lab.corpus.questions[-1], *lab.corpus.sample(1, "ticket")])
    return bot


async def burst(
    lab: Lab,
    start: Start,
    count: int,
    kind: str = "how-to",
    *,
    patience: float = PATIENCE,
    tiers: bool = False,
    articles: int | None = None,
    other_tickets: int = 0,
) -> Cost:
    """That many people, all new to a newly started bot, ask at the same moment."""
    async with open_office(lab, articles=articles) as office:
        people = office.hire(count)
        office.hire(other_tickets // 10, tickets=10)
        bot = await warmed(lab, office, start)
        office.slack.enforce_rate_limits = tiers
        async with costing(office, bot) as cost:
            cost.turns += await office.ask_at_once(people, lab.corpus.sample(count, kind), patience)
        return cost

"""Deskhand's start and memory, and whether its costs hold as people, tickets, articles and time grow."""

import asyncio
import time
from collections.abc import AsyncIterator
from functools import partial
from statistics import median

from benchmarks.speed.lab import Lab
from benchmarks.speed.measures.load import Cost, burst, costing, warmed
from benchmarks.speed.office import INSTANT, Office, open_office
from benchmarks.speed.rows import Row, at_most, flat, plain
from bot.store.connection import Store

STARTS = 3
CROWD_PATIENCE = 600
SOAK_TURNS_A_SECOND = 5
PARTS = 5
NO_QUOTA = 10**12


async def start(lab: Lab) -> AsyncIterator[Row]:
    """Start and memory"""
    name = f"{lab.sizes.articles:,} articles"
    starts = [await _start(lab, lab.sizes.articles) for _ in range(min(STARTS, lab.sizes.repeats))]
    ready, embedded, megabytes = map(median, zip(*starts, strict=True))
    yield at_most(3, plain(f"{name}: start to ready", "s", ready))
    yield plain(f"{name}: start to searching by meaning too", "s", embedded)
    yield at_most(350, plain(f"{name}: memory, Redis included", "MB", megabytes))


async def _start(lab: Lab, articles: int) -> tuple[float, float, float]:
    async with open_office(lab, INSTANT, articles) as office:
        (person,) = office.hire(1, tickets=0)
        bot = await office.spawn("bot", "serve")
        ready, embedded = await bot.logs("ready", "articles_indexed"), await bot.logs("articles_embedded")
        await office.ask(person, lab.corpus.questions[0])
        return ready, embedded, bot.megabytes()


async def crowd(lab: Lab) -> AsyncIterator[Row]:
    """Many more at once"""
    few = await burst(lab, Office.deskhand, lab.sizes.people)
    many = await burst(lab, Office.deskhand, lab.sizes.many_people, patience=CROWD_PATIENCE)
    name = f"{lab.sizes.many_people:,} how-to turns"
    for row in _held(name, few, many):
        yield row
    yield flat(f"{name}: memory afterwards", "MB", few.megabytes, many.megabytes)
    yield plain(f"{name}: complete answer, p95", "s", many.p95)
    late = sum(turn.acknowledged >= 3 for turn in many.turns)
    yield at_most(0, plain(f"{name}: not acknowledged in Slack's 3 s, and so sent again", "", late))


async def tickets(lab: Lab) -> AsyncIterator[Row]:
    """Many tickets"""
    few = await burst(lab, Office.deskhand, lab.sizes.people, "ticket")
    many = await burst(lab, Office.deskhand, lab.sizes.people, "ticket", other_tickets=lab.sizes.many_tickets)
    name = f"{lab.sizes.many_tickets:,} tickets"
    for row in _held(name, few, many):
        yield row
    yield plain(f"{name}: memory per ticket", "kB", 1000 * (many.megabytes - few.megabytes) / lab.sizes.many_tickets)


async def articles(lab: Lab) -> AsyncIterator[Row]:
    """Many articles"""
    sizes = lab.sizes
    few, many = [
        await burst(lab, Office.deskhand, sizes.people, articles=n) for n in (sizes.articles, sizes.many_articles)
    ]
    small, large = [await _start(lab, count) for count in (sizes.articles, sizes.many_articles)]
    name = f"{sizes.many_articles:,} articles"
    yield at_most(0, plain(f"{name}: lost", "", many.lost))
    for what, unit, before, after in (
        ("CPU per turn", "ms", few.cpu_ms, many.cpu_ms),
        ("start to ready", "s", small[0], large[0]),
        ("memory", "MB", small[2], large[2]),
    ):
        row = plain(f"{name}: {what}", unit, after)
        yield at_most(before * sizes.many_articles / sizes.articles, row, f"Linear, from {row.shown(before)}")


async def thread(lab: Lab) -> AsyncIterator[Row]:
    """A long thread"""
    count, costs, stored = lab.sizes.thread_turns, [], []
    async with open_office(lab, INSTANT) as office:
        (person,) = office.hire(1)
        bot = await office.deskhand(MESSAGES_PER_MINUTE=NO_QUOTA, DAILY_TOKENS_PER_PERSON=NO_QUOTA)
        questions = lab.corpus.sample(count // PARTS)
        root = (await office.ask(person, questions[0])).message
        async with office.store() as store:
            for _ in range(PARTS):
                async with costing(office, bot) as cost:
                    cost.turns += [await office.ask(person, question, root) for question in questions]
                costs.append(cost)
                stored.append([await _bytes_of(store, pattern) for pattern in ("deskhand:history:*", "*")])
    early, late, name = costs[1], costs[-1], f"{count} turns"  # In the first part, the history is still filling.
    largest = (max(cost.prompts) for cost in (early, late))
    seconds = (1000 * median(turn.complete for turn in cost.turns) for cost in (early, late))
    yield flat(f"{name}: largest prompt", "tokens", *largest)
    yield flat(f"{name}: time per turn with an instant model, median", "ms", *seconds)
    yield flat(f"{name}: CPU per turn", "ms", early.cpu_ms, late.cpu_ms)
    yield flat(f"{name}: the history in Redis", "kB", stored[1][0] / 1000, stored[-1][0] / 1000)
    growth = (stored[-1][1] - stored[1][1]) / len(questions) / (PARTS - 2)
    yield plain(f"{name}: growth of all keys per turn (usage record, seen-markers)", "kB", growth / 1000)


async def _bytes_of(store: Store, pattern: str) -> int:
    return sum([await store.redis.memory_usage(key) or 0 async for key in store.redis.scan_iter(pattern, 1000)])


async def soak(lab: Lab) -> AsyncIterator[Row]:
    """A soak"""
    each = lab.sizes.soak_minutes * 60 * SOAK_TURNS_A_SECOND // PARTS
    how_to, (ticket,), costs = lab.corpus.sample(each), lab.corpus.sample(1, "ticket"), []
    async with open_office(lab) as office:
        people = office.hire(each * PARTS)
        bot = await warmed(lab, office, partial(Office.deskhand, DAILY_TOKENS=NO_QUOTA))
        for _ in range(PARTS):
            async with costing(office, bot) as cost:
                began, asked = time.perf_counter(), []
                for at in range(each):
                    asked.append(
                        asyncio.create_task(office.ask_at_once([people.pop()], [how_to[at] if at % 4 else ticket]))
                    )
                    await asyncio.sleep(began + (at + 1) / SOAK_TURNS_A_SECOND - time.perf_counter())
                cost.turns += [turn for (turn,) in await asyncio.gather(*asked)]
            costs.append(cost)
    name = f"{lab.sizes.soak_minutes} min, {each * PARTS:,} turns"
    yield at_most(0, plain(f"{name}: lost", "", sum(cost.lost for cost in costs)))
    first, last = costs[0], costs[-1]
    for part, cost in enumerate(costs[1:], start=2):
        yield flat(f"CPU per turn in part {part} of {PARTS}", "ms", first.cpu_ms, cost.cpu_ms)
        yield flat(f"Memory without Redis after part {part} of {PARTS}", "MB", first.own_megabytes, cost.own_megabytes)
    yield flat("Memory with Redis at the end", "MB", first.megabytes, last.megabytes)
    stored = (last.megabytes - last.own_megabytes) - (first.megabytes - first.own_megabytes)
    yield plain(
        "Growth of Redis per turn, each a new person's conversation", "kB", 1000 * stored / (each * (PARTS - 1))
    )


def _held(name: str, few: Cost, many: Cost) -> list[Row]:
    return [
        at_most(0, plain(f"{name}: lost", "", many.lost)),
        flat(f"{name}: CPU per turn", "ms", few.cpu_ms, many.cpu_ms),
    ]

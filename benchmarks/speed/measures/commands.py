"""The time of each command, run beside `deskhand serve` on a small desk and on a large one."""

import sys
import time
from collections.abc import AsyncIterator
from itertools import cycle, islice
from statistics import median
from typing import Any
from uuid import uuid4

from benchmarks.speed.lab import Lab
from benchmarks.speed.measures.surfaces import with_model
from benchmarks.speed.office import INSTANT, Office, open_office
from benchmarks.speed.rows import Row, at_most, plain
from bot.approvals.audit import AUDIT
from bot.store.usage import USAGE

RUNS = 3
HELP_MS = 300


async def commands(lab: Lab) -> AsyncIterator[Row]:
    """Commands, on a small desk"""
    for row in await _commands(lab, lab.corpus.size, 0):
        yield row


async def large_commands(lab: Lab) -> AsyncIterator[Row]:
    """Commands, on a large desk"""
    for row in await _commands(lab, lab.sizes.many_articles, lab.sizes.many_tickets):
        yield row


async def _commands(lab: Lab, articles: int, tickets: int) -> list[Row]:
    async with open_office(lab, INSTANT, articles) as office:
        (person,) = office.hire(1)
        office.hire(tickets // 10, tickets=10)
        await office.deskhand()
        await office.ask(person, lab.corpus.questions[0])
        await with_model(office, person)
        await _repeat_records(office, tickets)
        rows = []
        for name, last in {
            "--help": [],
            "doctor": [],
            "report": [],
            "audit": [],
            "export": ["export.jsonl"],
            "import": ["export.jsonl"],
            "kb sync": [],
            "kb search": ["How do I connect a domain?"],
            "forget": [person.id],
        }.items():
            runs = 1 if tickets or name == "forget" else min(RUNS, lab.sizes.repeats)
            row = plain(
                f"`deskhand {name}`", "ms", median([await _run(office, *name.split(), *last) for _ in range(runs)])
            )
            rows.append(at_most(HELP_MS, row) if name == "--help" else row)
        return rows


async def _run(office: Office, *arguments: str) -> float:
    """Milliseconds, or for ever if it fails. An import goes into an empty desk."""
    if arguments[0] == "export":
        (office.folder / arguments[1]).unlink(missing_ok=True)
    elsewhere = {"DATA_DIR": office.folder / uuid4().hex} if arguments[0] == "import" else {}
    process = await office.spawn("bot", *arguments, **elsewhere)
    if await process.child.wait():
        print(f"`deskhand {arguments[0]}` failed:\n{process.output.read_text()[-2000:]}", file=sys.stderr)
        return float("inf")
    return 1000 * (time.perf_counter() - process.began)


async def _repeat_records(office: Office, count: int) -> None:
    """Lengthens the audit trail and the usage record with copies of their real entries."""
    async with office.store() as store:
        for stream in (AUDIT, USAGE):
            entries: Any = await store.redis.xrange(stream)
            pipe = store.redis.pipeline(transaction=False)
            for _, fields in islice(cycle(entries), count):
                pipe.xadd(stream, fields)
            await pipe.execute()

"""In a burst, storing what Slack sends comes before working on it."""

import asyncio
from uuid import uuid4

from redis.asyncio import Redis

from bot.queue.jobs import ADDS_AT_ONCE, open_jobs
from tests.support.people import eventually

BURST = 600


async def test_no_job_starts_ahead_of_the_adds_that_are_waiting(redis_url):
    name, added, added_at_each_start = uuid4().hex, [], []

    async def work(_):
        added_at_each_start.append(len(added))

    async def add(subject):
        await jobs.add("work", subject)
        added.append(subject)

    async with open_jobs(redis_url, name, 20, lease=8) as jobs, jobs.working({"work": work}):
        await jobs.add("work", "the worker is up")
        await eventually(lambda: added_at_each_start)
        await asyncio.gather(*(add(str(number)) for number in range(BURST)))
        await eventually(lambda: len(added_at_each_start) == 1 + BURST, within=30)
    assert added_at_each_start[1] >= BURST - ADDS_AT_ONCE
    async with Redis.from_url(redis_url) as redis:
        await redis.delete(*await redis.keys(f"deskhand:jobs:{name}:*"))

"""Workers that do nothing but keep their knowledge, with a real Redis and a real queue."""

from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from aiohttp import web
from redis.asyncio import Redis

from bot.queue.jobs import open_jobs
from bot.settings import Settings
from bot.wiring.articles import serving_knowledge
from tests.knowledge.stand_ins import PARKING, PAYROLL, Embeddings, Shelf, served
from tools.knowledge.source import Skipped

ARTICLES = {
    "vpn.md": "# VPN\n\nStart the VPN client and sign in.",
    "printer.md": "# Printer\n\nOpen the printer and clear the jam.",
    "badge.md": "# Badge\n\nReception replaces a lost badge.",
}


class Site:
    def __init__(self, stack, redis_url, folder):
        self.redis = Redis.from_url(redis_url, decode_responses=True)
        self.kb = folder / "kb"
        self.kb.mkdir()
        for name, text in ARTICLES.items():
            (self.kb / name).write_text(text)
        self.chosen = {"redis_url": redis_url, "kb_path": self.kb, "kb_sync_seconds": 0.05}
        self.stack = stack

    def settings(self, **changes):
        return Settings(_env_file=None, **{**self.chosen, **changes})

    @asynccontextmanager
    async def working(self, **changes):
        async with (
            open_jobs(self.chosen["redis_url"], "quick", 4, lease=1) as jobs,
            serving_knowledge(self.settings(**changes), self.redis, jobs) as knowledge,
            jobs.working({}),
        ):
            yield knowledge

    async def worker(self, **changes):
        return await self.stack.enter_async_context(self.working(**changes))


@pytest.fixture
async def site(redis_url, tmp_path):
    async with AsyncExitStack() as stack:
        site = Site(stack, redis_url, tmp_path)
        stack.push_async_callback(site.redis.aclose)
        await site.redis.flushall()
        yield site
        for key in await site.redis.keys("deskhand:kb:*"):
            assert await site.redis.ttl(key) != -1, f"{key} never expires"


@pytest.fixture
async def endpoint(site):
    embeddings = Embeddings()
    async with served([web.post("/v1/embeddings", embeddings.handle)]) as url:
        site.chosen |= {"embedding_model": "bag-of-words", "embedding_base_url": f"{url}/v1"}
        yield embeddings
        embeddings.open.set()


@pytest.fixture
def sources(monkeypatch):
    """What the settings name. It starts as one remote wiki."""
    named = [Shelf([PAYROLL, PARKING, Skipped("Secret", "it is restricted")], "wiki", remote=True)]

    @asynccontextmanager
    async def open_sources(_):
        yield list(named)

    monkeypatch.setattr("bot.wiring.articles.open_sources", open_sources)
    return named

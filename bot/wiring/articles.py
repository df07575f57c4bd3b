"""The articles that the settings name, and the search over them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from redis.asyncio import Redis

from bot.queue.jobs import Jobs
from bot.settings import Settings
from tools.knowledge.folder import Folder
from tools.knowledge.library import Knowledge

log = structlog.get_logger()


@asynccontextmanager
async def serving_knowledge(settings: Settings, redis: Redis, jobs: Jobs) -> AsyncIterator[Knowledge]:
    """Yields at once, and loads in the background."""
    knowledge = Knowledge([Folder(settings.kb_path)] if settings.kb_path else [])
    loading = asyncio.create_task(_load(knowledge))
    try:
        yield knowledge
    finally:
        loading.cancel()


async def _load(knowledge: Knowledge) -> None:
    await knowledge.load()
    for skipped in knowledge.skipped:
        log.warning("article_skipped", source=skipped.source, cause=skipped.cause)

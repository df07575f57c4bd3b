"""The search over the articles that the settings name: kept fresh in a worker, or loaded once for a command."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

import structlog
from redis.asyncio import Redis

from bot.queue.jobs import Jobs
from bot.settings import Settings
from bot.store.cancelling import cancel_until_done
from bot.wiring.embedder import open_embedder
from bot.wiring.sources import open_sources
from tools.knowledge.embeddings.cache import Progress
from tools.knowledge.embeddings.embedder import Embedder, EmbeddingError
from tools.knowledge.library import Knowledge, Reading
from tools.knowledge.meaning import Meaning
from tools.knowledge.source import Source
from tools.knowledge.synced import Synced, cause_of

log = structlog.get_logger()

LOOK_SECONDS = 5
RETRY_SECONDS = 60
RENEW_SECONDS = 86400
"""Reading vectors again keeps them in Redis."""
NO_SOURCES = "Set KB_PATH to a folder of articles, or name a Confluence or Zendesk Guide: see docs/articles.md."


@asynccontextmanager
async def serving_knowledge(settings: Settings, redis: Redis, jobs: Jobs) -> AsyncIterator[Knowledge]:
    """Yields at once, and loads and refreshes in the background."""
    async with shared_sources(settings, redis) as sources:
        knowledge, changed = Knowledge(sources), asyncio.Event()
        seconds = min(LOOK_SECONDS, settings.kb_sync_seconds)
        if any(isinstance(source, Synced) for source in sources):
            jobs.every(seconds, "sync_articles", partial(_sync_what_is_due, sources))
        tasks = [asyncio.create_task(_keep_loaded(knowledge, changed, seconds))]
        if settings.embeds:
            tasks.append(asyncio.create_task(_keep_embedded(knowledge, changed, settings, redis)))
        try:
            yield knowledge
        finally:
            await cancel_until_done(*tasks, grace=1)


@asynccontextmanager
async def opened_knowledge(
    settings: Settings, redis: Redis, progress: Progress | None = None, *, sync: bool = True
) -> AsyncIterator[Knowledge]:
    """Fully loaded, with vectors if they can be had. What went wrong is in `readings` and `embedding_fault`."""
    async with shared_sources(settings, redis) as sources, AsyncExitStack() as stack:
        if sync:
            await _sync_what_is_due(sources)
        knowledge = Knowledge(sources)
        await knowledge.load()
        if settings.embeds and any(reading.articles for reading in knowledge.readings):
            try:
                embedder = await stack.enter_async_context(open_embedder(settings))
                await knowledge.embed(await Meaning.of(embedder, redis), progress)
            except EmbeddingError as error:
                knowledge.embedding_fault = error
        yield knowledge


@asynccontextmanager
async def shared_sources(settings: Settings, redis: Redis) -> AsyncIterator[list[Source]]:
    async with open_sources(settings) as sources:
        yield [Synced(source, redis, settings.kb_sync_seconds) if source.remote else source for source in sources]


async def _sync_what_is_due(sources: Sequence[Source]) -> None:
    for source in sources:
        if isinstance(source, Synced) and await source.is_due():
            try:
                await source.sync()
            except Exception as error:
                log.warning("sync_failed", cause=cause_of(error, source.name), error=error)


async def _keep_loaded(knowledge: Knowledge, changed: asyncio.Event, seconds: float) -> None:
    while True:
        before = knowledge.readings
        try:
            if await knowledge.load():
                changed.set()
                log.info("articles_indexed", articles=sum(len(reading.articles) for reading in knowledge.readings))
        except Exception as error:
            log.warning("indexing_failed", error=error)
        for old, new in zip(before, knowledge.readings, strict=True):
            _log_news(old, new)
        await asyncio.sleep(seconds)


def _log_news(old: Reading, new: Reading) -> None:
    if new.error and type(new.error) is not type(old.error):
        log.warning("source_failed", cause=cause_of(new.error, new.name), error=new.error)
    for skipped in set(new.skipped) - set(old.skipped):
        log.warning("article_skipped", source=skipped.source, cause=skipped.cause)


async def _keep_embedded(knowledge: Knowledge, changed: asyncio.Event, settings: Settings, redis: Redis) -> None:
    embedder: Embedder | None = None
    meaning: Meaning | None = None
    async with AsyncExitStack() as stack:
        while True:
            try:
                embedder = embedder or await stack.enter_async_context(open_embedder(settings, give_way=True))
                meaning = meaning or await Meaning.of(embedder, redis)
                changed.clear()
                await knowledge.embed(meaning)
            except Exception as error:
                cause = str(error) if isinstance(error, EmbeddingError) else None
                log.warning("embedding_failed", cause=cause, error=error)
                await asyncio.sleep(min(RETRY_SECONDS, settings.kb_sync_seconds))
                continue
            if knowledge.ready and not changed.is_set():
                log.info("articles_embedded")
            with suppress(TimeoutError):
                async with asyncio.timeout(RENEW_SECONDS):
                    await changed.wait()

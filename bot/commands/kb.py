"""`deskhand kb sync` and `deskhand kb search`. Results go to standard output, and all else to standard error."""

import asyncio
import json
import sys
import textwrap
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager

import typer
from redis.asyncio import Redis

from bot.errors import SetupError
from bot.logs import configure_logs
from bot.settings import Settings, load_settings
from bot.store.connection import open_store
from bot.wiring.articles import NO_SOURCES, opened_knowledge, shared_sources
from tools.findings import Finding
from tools.knowledge.checkup import check_reading, without_vectors
from tools.knowledge.library import Knowledge, Passage
from tools.knowledge.synced import Synced, cause_of

PROGRESS_SECONDS = 2
PREVIEW_SIZE = 300


def sync() -> None:
    if not asyncio.run(_sync(load_settings())):
        raise SetupError("Not every source could be read. Running workers keep what they had of those.")


def search(question: str | None, top_k: int, as_json: bool) -> None:
    # Input is read between runs of the loop, so that Ctrl-C ends a wait for it.
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        try:
            knowledge = runner.run(stack.enter_async_context(_searchable(load_settings())))
            for asked in _lines() if question is None else [question]:
                passages = runner.run(knowledge.search(asked, top_k))
                typer.echo(_as_json(passages) if as_json else _as_text(passages))
        finally:
            runner.run(stack.aclose())


async def _sync(settings: Settings) -> bool:
    async with _redis(settings) as redis:
        synced = await _sync_sources(settings, redis)
        async with _loaded(settings, redis, sync=False) as knowledge:
            for reading in knowledge.readings:
                _tell(check_reading(reading), err=bool(reading.error))
            return synced and not any(reading.error for reading in knowledge.readings)


async def _sync_sources(settings: Settings, redis: Redis) -> bool:
    whole = True
    async with shared_sources(settings, redis) as sources:
        for source in sources:
            typer.echo(f"Reading the {source.name}...", err=True)
            try:
                if isinstance(source, Synced):
                    await source.sync()
            except Exception as error:
                typer.echo(cause_of(error, source.name), err=True)
                whole = False
    return whole


@asynccontextmanager
async def _searchable(settings: Settings) -> AsyncIterator[Knowledge]:
    async with _redis(settings) as redis, _loaded(settings, redis, sync=True) as knowledge:
        for reading in knowledge.readings:
            _tell((finding for finding in check_reading(reading) if finding.verdict != "ok"), err=True)
        if not knowledge.ready:
            raise SetupError("No source could be read, so there is nothing to search.")
        yield knowledge


@asynccontextmanager
async def _redis(settings: Settings) -> AsyncIterator[Redis]:
    configure_logs("", [], silent=True)
    async with open_store(settings) as store:
        yield store.redis


@asynccontextmanager
async def _loaded(settings: Settings, redis: Redis, *, sync: bool) -> AsyncIterator[Knowledge]:
    notice = "Still loading the articles, or the embedding model, which is downloaded on first use..."
    waiting = asyncio.get_running_loop().call_later(PROGRESS_SECONDS, lambda: typer.echo(notice, err=True))
    last_told = time.monotonic()
    began_telling = False

    def progress(done: int, total: int) -> None:
        nonlocal last_told, began_telling
        waiting.cancel()
        if time.monotonic() - last_told > PROGRESS_SECONDS or (began_telling and done == total):
            last_told, began_telling = time.monotonic(), True
            typer.echo(f"Vectors for {done:,} of {total:,} passages.", err=True)

    async with opened_knowledge(settings, redis, progress, sync=sync) as knowledge:
        waiting.cancel()
        if not knowledge.readings:
            raise SetupError(f"There are no articles. {NO_SOURCES}")
        if knowledge.embedding_fault:
            _tell([without_vectors(knowledge.embedding_fault)], err=True)
        yield knowledge


def _tell(findings: Iterable[Finding], *, err: bool) -> None:
    for finding in findings:
        typer.echo(f"{finding.text} {finding.fix}".strip(), err=err)


def _lines() -> Iterator[str]:
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield line.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise SetupError(f"Line {number} of the input is not UTF-8 text.") from None


def _as_json(passages: list[Passage]) -> str:
    """Escaped to ASCII, so that no character of an article can be taken for the end of the line."""
    return json.dumps([passage.shown() for passage in passages])


def _as_text(passages: list[Passage]) -> str:
    def entry(place: int, passage: Passage) -> str:
        words = " ".join(passage.text.split())
        preview = words[:PREVIEW_SIZE] + "…" * (len(words) > PREVIEW_SIZE)
        wrapped = textwrap.fill(preview, 100, initial_indent="   ", subsequent_indent="   ")
        return f"{place}. {passage.title}  ({passage.score:.2f})\n   {passage.source}\n{wrapped}\n"

    return "\n".join(entry(*each) for each in enumerate(passages, 1)) or "No article matches.\n"

"""What `deskhand doctor` finds out about the articles and the embedding model."""

import asyncio
from collections.abc import Sequence

from redis.asyncio import Redis

from bot.settings import Settings
from bot.wiring.articles import NO_SOURCES, shared_sources
from bot.wiring.embedder import open_embedder
from tools.findings import Finding
from tools.knowledge.checkup import check_language, check_reading, without_vectors
from tools.knowledge.embeddings.calibration import SENTENCES, calibrate
from tools.knowledge.embeddings.embedder import EmbeddingError
from tools.knowledge.library import read
from tools.knowledge.source import Article

CHECK_SECONDS = 20


async def check_articles(settings: Settings, redis: Redis) -> list[Finding]:
    """Syncs nothing, and embeds only a few sentences."""
    findings, articles = [], []
    async with shared_sources(settings, redis) as sources:
        if not sources:
            return [Finding("warning", "There are no articles to answer from.", NO_SOURCES)]
        for source in sources:
            checked, reading = await source.check(), await read(source)
            findings += checked
            if not (reading.error and any(finding.verdict == "fault" for finding in checked)):
                findings += check_reading(reading)
            articles += reading.articles
    return findings + await _check_embeddings(settings, articles)


async def _check_embeddings(settings: Settings, articles: Sequence[Article]) -> list[Finding]:
    if not settings.embeds:
        return [Finding("ok", "Search is by keywords only, as EMBEDDING_MODEL is none.")]
    try:
        async with asyncio.timeout(CHECK_SECONDS), open_embedder(settings) as embedder:
            calibration = calibrate(await embedder.passages(SENTENCES))
    except TimeoutError:
        text = f"The embedding model was not ready within {CHECK_SECONDS} seconds. Until it is, search is by keywords."
        return [Finding("warning", text, "`deskhand kb sync` waits for its download.")]
    except EmbeddingError as error:
        return [without_vectors(error)]
    return [
        Finding("ok", f"The embedding model {settings.embedding_model} works."),
        *check_language(articles, calibration),
    ]

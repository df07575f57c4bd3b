"""What the operator is told about the articles and their search."""

from collections.abc import Sequence

from tools.findings import Finding
from tools.knowledge.embeddings.calibration import Calibration
from tools.knowledge.embeddings.embedder import EmbeddingError
from tools.knowledge.language import is_english
from tools.knowledge.library import Reading
from tools.knowledge.source import Article
from tools.knowledge.synced import NotSynced, cause_of

MULTILINGUAL_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
FOREIGN_SHARE = 0.2
SAMPLE_SIZE = 500


def check_reading(reading: Reading) -> list[Finding]:
    if isinstance(reading.error, NotSynced):
        return [Finding("warning", str(reading.error), "Run `deskhand kb sync`, or start Deskhand.")]
    if reading.error:
        return [Finding("fault", cause_of(reading.error, reading.name))]
    count = len(reading.articles)
    return [
        Finding("ok" if count else "warning", f"{count:,} article{'s' * (count != 1)} from the {reading.name}."),
        *(Finding("warning", f"Skipped {skipped.source}: {skipped.cause}.") for skipped in reading.skipped),
    ]


def check_language(articles: Sequence[Article], calibration: Calibration) -> list[Finding]:
    sample = articles[:: len(articles) // SAMPLE_SIZE + 1]
    share = sum(not is_english(article.text) for article in sample) / (len(sample) or 1)
    if calibration.multilingual or share < FOREIGN_SHARE:
        return []
    text = f"About {share:.0%} of the articles are not in English, and the embedding model seems to know only English."
    return [Finding("warning", text, f"Set EMBEDDING_MODEL={MULTILINGUAL_MODEL}.")]


def without_vectors(error: EmbeddingError) -> Finding:
    text = f"Search is by keywords only, as EMBEDDING_MODEL cannot be used: {error}."
    return Finding("warning", text, "See docs/search.md, or set it to none.")

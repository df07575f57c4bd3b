"""Measures search on folders of files: its ranking, its judgement of relevance, and its speed at size.

    python -m benchmarks.search [--model NAME] [--sets FOLDER] [--articles N]

The sets are in the BEIR layout. docs/search.md has the method and the figures.
"""

import argparse
import asyncio
import json
import math
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean, quantiles
from tempfile import TemporaryDirectory

from redis.asyncio import Redis

from bot.settings import Settings
from bot.store.connection import open_store
from bot.wiring.articles import opened_knowledge
from tools.knowledge.library import Knowledge

SETS = ("techqa", "wixqa", "cmrc2018", "xquad-zh-en")
PREFETCHED = 3
CHATTER = Path(__file__).with_name("chatter.json")


def records(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled_questions(data: Path) -> list[tuple[str, set[str]]]:
    answers = defaultdict(set)
    for line in (data / "qrels.tsv").read_text().splitlines()[1:]:
        question, article, _ = line.split("\t")
        answers[question].add(f"{article}.md")
    return [(query["text"], answers[query["_id"]]) for query in records(data / "queries.jsonl")]


def write_articles(folder: Path, documents: Iterable[dict[str, str]]) -> Path:
    folder.mkdir()
    for document in documents:
        (folder / f"{document['_id']}.md").write_text(f"# {document['title']}\n\n{document['text']}", "utf-8")
    return folder


def ndcg(found: Sequence[str], answers: set[str]) -> float:
    gains = [1 / math.log2(place + 2) for place in range(10)]
    return sum(gain for gain, name in zip(gains, found, strict=False) if name in answers) / sum(gains[: len(answers)])


async def confident(knowledge: Knowledge, text: str) -> str | None:
    """The article that would be offered unasked."""
    found = await knowledge.relevant(text, 1, thorough=True)
    return found[0].source if found and found[0].confident else None


async def quality(knowledge: Knowledge, data: Path) -> None:
    questions = labelled_questions(data)
    ranked, kept, passed, counts, sure = [], [], [], [], []
    for question, answers in questions:
        found = [passage.source for passage in await knowledge.search(question, 10)]
        relevant = await knowledge.relevant(question, PREFETCHED)
        ranked.append(ndcg(found, answers))
        kept.append(not answers.isdisjoint(found[:PREFETCHED]))
        passed.append(any(passage.source in answers for passage in relevant))
        counts.append(len(relevant))
        if best := await confident(knowledge, question):
            sure.append(best in answers)
    print(f"{data.name}: nDCG@10 {mean(ranked):.4f} on {len(questions)} questions")
    print(f"  answer in the top {PREFETCHED}: {mean(kept):.1%}; among the relevant: {mean(passed):.1%}", end="")
    print(f" ({mean(counts):.1f} passages); confident: {len(sure) / len(questions):.0%}, {mean(sure or [0]):.0%} right")
    others = json.loads(CHATTER.read_text("utf-8"))
    if (data / "unanswerable.jsonl").exists():
        others["unanswerable"] = [query["text"] for query in records(data / "unanswerable.jsonl")]
    for kind, texts in others.items():
        given = sum([bool(await knowledge.relevant(text, PREFETCHED)) for text in texts])
        offered = sum([bool(await confident(knowledge, text)) for text in texts])
        print(f"  {kind}: {given} of {len(texts)} get passages, {offered} confident")


async def timed(knowledge: Knowledge, question: str) -> tuple[float, float, float]:
    """Milliseconds: of a search less its embedding, of the embedding, and of CPU for the search before an answer."""
    began = time.perf_counter()
    await knowledge.vectors([question])
    embedded = time.perf_counter()
    await knowledge.search(question, PREFETCHED)
    whole, embedding, cpu = time.perf_counter() - embedded, embedded - began, time.process_time()
    await knowledge.relevant(question, PREFETCHED)
    return 1000 * (whole - embedding), 1000 * embedding, 1000 * (time.process_time() - cpu)


def many_articles(sets: Path, count: int) -> Iterable[dict[str, str]]:
    """The English articles over and over. Each copy has its own rows, but their vectors are computed once."""
    documents = [document for name in SETS[:2] for document in records(sets / name / "corpus.jsonl")]
    return ({**documents[number % len(documents)], "_id": str(number)} for number in range(count))


async def speed(settings: Settings, redis: Redis, sets: Path, count: int) -> None:
    began = time.perf_counter()
    async with opened_knowledge(settings.model_copy(update={"embedding_model": "none"}), redis):
        print(f"{count:,} articles: keywords ready in {time.perf_counter() - began:.1f} s")
    async with opened_knowledge(settings, redis) as knowledge:
        for name in SETS[:2]:
            timings = [await timed(knowledge, question) for question, _ in labelled_questions(sets / name)]
            search, embedding, cpu = zip(*timings, strict=True)
            print(
                f"  {name} questions: p95 of search {p95(search):.1f} ms, of embedding {p95(embedding):.1f} ms", end=""
            )
            print(f"; mean CPU before an answer {mean(cpu):.1f} ms")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"  peak memory: {peak:.0f} MB")


def p95(figures: Sequence[float]) -> float:
    return quantiles(figures, n=20)[-1]


async def main(model: str, sets: Path, articles: int | None, scratch: Path) -> None:
    def settings(folder: Path | None = None) -> Settings:
        # Built from the defaults alone, so that no Redis or source of the real installation is touched.
        network = Settings().model_dump(include={"https_proxy", "no_proxy", "ssl_cert_file"})
        return Settings.model_construct(kb_path=folder, embedding_model=model, data_dir=scratch, **network)

    async with open_store(settings()) as store:
        if articles:
            folder = write_articles(scratch / "many", many_articles(sets, articles))
            return await speed(settings(folder), store.redis, sets, articles)
        for name in SETS:
            folder = write_articles(scratch / name, records(sets / name / "corpus.jsonl"))
            async with opened_knowledge(settings(folder), store.redis) as knowledge:
                if knowledge.embedding_fault:
                    raise SystemExit(f"{model} cannot be used: {knowledge.embedding_fault}")
                await quality(knowledge, sets / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default=Settings.model_fields["embedding_model"].default)
    parser.add_argument("--sets", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "retrieval")
    parser.add_argument("--articles", type=int, help="measure speed with this many articles, and not quality")
    arguments = parser.parse_args()
    if not arguments.sets.is_dir():
        parser.error(f"{arguments.sets} is not there: name the folder of question sets with --sets")
    with TemporaryDirectory() as scratch:
        asyncio.run(main(arguments.model, arguments.sets, arguments.articles, Path(scratch)))

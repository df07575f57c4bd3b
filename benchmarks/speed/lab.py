"""What all measures share: their sizes, the corpus, and articles whose vectors are ready."""

import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.speed.corpus import Corpus
from benchmarks.speed.processes import Failed, running


@dataclass(frozen=True)
class Sizes:
    """Each is an option of the command."""

    questions: int = 20
    people: int = 200
    rounds: int = 1
    tier_seconds: int = 90
    repeats: int = 10
    articles: int = 1000
    many_people: int = 2000
    many_tickets: int = 100_000
    many_articles: int = 10_000
    thread_turns: int = 500
    soak_minutes: int = 30


@dataclass(frozen=True)
class Library:
    articles: Path
    data: Path
    """A `DATA_DIR` that holds their vectors and nothing else."""


@dataclass(frozen=True)
class Lab:
    corpus: Corpus
    sizes: Sizes
    scratch: Path
    cache: Path
    """Keeps vectors between runs. They are stored by model and content, so old ones do no harm."""
    _libraries: dict[int, Library] = field(default_factory=dict)

    async def library(self, count: int) -> Library:
        if count not in self._libraries:
            library = Library(self.corpus.write(self.scratch / f"articles-{count}", count), self.cache / f"{count}")
            if not library.data.exists():
                print(f"Embedding {count:,} articles, for this and later runs...", file=sys.stderr)
                if count > self.corpus.size:
                    shutil.copytree((await self.library(self.corpus.size)).data, library.data)
            settings = {"KB_PATH": library.articles, "DATA_DIR": library.data}
            async with running(["bot", "kb", "sync"], settings, self.scratch) as sync:
                if await sync.child.wait():
                    raise Failed(f"`deskhand kb sync` failed:\n{sync.output.read_text()[-2000:]}")
            self._libraries[count] = library
        return self._libraries[count]

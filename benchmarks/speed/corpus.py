"""The articles and questions: the English retrieval sets, made into one company's knowledge base."""

import random
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

from benchmarks.search import SETS, labelled_questions, many_articles, records, write_articles

ENGLISH = SETS[:2]


@dataclass(frozen=True)
class Question:
    kind: Literal["how-to", "ticket", "action"]
    text: str
    answered_by: tuple[str, ...] = ()
    """The model can answer once any of these is in what it was given for this turn."""


TICKET_TITLES = ("Docking station drops the second screen", "Access to the finance share", "Laptop battery swells")
LIST_TICKETS = Question("ticket", "What is happening with the requests that I sent to IT?", TICKET_TITLES[:1])
OPEN_TICKET = Question("action", "Please ask IT to replace my keyboard.")


class Corpus:
    """Each title ends in the article's number, by which the scripted model knows the right one."""

    def __init__(self, sets: Path, seed: int) -> None:
        self._sets = sets
        self._documents = [document for name in ENGLISH for document in records(sets / name / "corpus.jsonl")]
        self.size = len(self._documents)
        numbers = {f"{document['_id']}.md": self._number(at) for at, document in enumerate(self._documents)}
        self.questions = [
            Question("how-to", " ".join(text.split()), tuple(numbers[file] for file in sorted(files)))
            for name in ENGLISH
            for text, files in labelled_questions(sets / name)
        ]
        random.Random(seed).shuffle(self.questions)

    def sample(self, count: int, kind: str = "how-to") -> list[Question]:
        """No question comes twice until all have come once."""
        return list(islice(cycle(self.questions if kind == "how-to" else [LIST_TICKETS]), count))

    def write(self, folder: Path, count: int) -> Path:
        """Past the real articles come copies, which count as their originals."""
        documents = [*self._documents, *many_articles(self._sets, count - self.size)][:count]
        numbered = ({**each, "title": f"{each['title']} {self._number(at)}"} for at, each in enumerate(documents))
        return write_articles(folder, numbered)

    def _number(self, at: int) -> str:
        return f"KB9{at % self.size:04d}"

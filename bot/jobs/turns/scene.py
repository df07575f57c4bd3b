"""What one turn works with, and what it comes to."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.agent.history import Conversation, Turn
from bot.agent.model import Message
from bot.jobs.provenance import Provenance
from bot.queue.batch import Batch
from bot.slack.identity import Person
from bot.slack.payloads import File, Said
from bot.slack.place import Place
from bot.slack.reply import Answer
from bot.slack.stream import Stream
from bot.slack.words import Words
from bot.store.atomic import Command


@dataclass(frozen=True)
class Scene:
    batch: Batch
    messages: list[Said]
    person: Person
    words: Words
    place: Place
    stream: Stream
    conversation_id: str
    conversation: Conversation
    provenance: Provenance
    earlier_files: list[File] = field(default_factory=list)
    """From the part of the thread that was read for this turn."""
    cards: set[str] = field(default_factory=set)
    """Those that this try of the turn has asked for, and not taken back."""
    began: float = field(default_factory=time.monotonic)

    @property
    def files(self) -> list[File]:
        return [*self.earlier_files, *(file for said in self.messages for file in said.files)]

    @property
    def text(self) -> str:
        return "\n\n".join(said.text for said in self.messages if said.text)

    @property
    def spoken(self) -> str:
        """The text as the history keeps it: where several may speak, under the speaker's name."""
        return f"{self.person.caller.name}: {self.text}" if self.place.shared else self.text

    def turn(self, messages: list[Message], *, spoken: bool = True, sources: Iterable[str] = ()) -> Turn:
        person, opens = self.person.caller.id, self.messages[0].starts_thread
        return Turn(person=person, messages=messages, spoken=spoken, opens_thread=opens, sources=list(sources))

    @property
    def unasked(self) -> bool:
        return all(said.unasked for said in self.messages)

    @property
    def made_cards(self) -> bool:
        return bool(self.cards)


@dataclass(frozen=True)
class Outcome:
    name: str
    """For logs, metrics and the report."""
    answer: Answer
    useful: bool = False
    """It is worth saying even where the bot was not asked."""
    tokens: int = 0
    articles: dict[str, str] = field(default_factory=dict)
    unanswered: bool = False
    writes: list[Command] = field(default_factory=list)
    """Made in one step with the record of the answer, so exactly once."""
    wakes: str | None = None
    """A lane that those writes add to."""


def failed(scene: Scene, kind: str) -> Outcome:
    return Outcome(f"failed_{kind}", Answer(failure_text(scene.words, kind, scene.batch)), useful=scene.made_cards)


def failure_text(words: Words, kind: str, batch: Batch) -> str:
    return f"{words(f'failure.{kind}')} {words('failure.ending', reference=batch.id)}"

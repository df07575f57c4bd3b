"""What one turn works with, and what it comes to."""

from dataclasses import dataclass, field

from bot.agent.history import Conversation
from bot.queue.batch import Batch
from bot.slack.identity import Person
from bot.slack.payloads import Said
from bot.slack.place import Place
from bot.slack.reply import Answer, Reply
from bot.slack.words import Words
from bot.store.atomic import Command


@dataclass(frozen=True)
class Scene:
    batch: Batch
    messages: list[Said]
    person: Person
    words: Words
    place: Place
    reply: Reply
    conversation_id: str
    conversation: Conversation

    @property
    def text(self) -> str:
        return "\n\n".join(said.text for said in self.messages if said.text)


@dataclass(frozen=True)
class Outcome:
    name: str
    """For logs and metrics."""
    answer: Answer
    writes: list[Command] = field(default_factory=list)
    """Made in one step with the record of the answer, so exactly once."""
    wakes: str | None = None
    """A lane that those writes add to."""


def failed(scene: Scene, kind: str) -> Outcome:
    return Outcome(f"failed_{kind}", Answer(failure_text(scene.words, kind, scene.batch)))


def failure_text(words: Words, kind: str, batch: Batch) -> str:
    return f"{words(f'failure.{kind}')} {words('failure.ending', reference=batch.id)}"

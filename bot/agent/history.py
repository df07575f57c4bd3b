"""What a conversation remembers. It is kept and trimmed in whole turns, so a call never loses its result."""

from collections.abc import Iterable
from dataclasses import replace
from uuid import uuid4

from pydantic import BaseModel, Field
from redis.asyncio import Redis

from bot.agent import notes
from bot.agent.model import Message, estimate_tokens
from bot.store.atomic import Command

FACTS_KEPT = 300
TICKETS_RECALLED = 30
OLD_RESULT_CHARACTERS = 300
TURNS_KEPT_WHOLE = 2
TOKENS_AROUND = 10  # What a message or call costs beyond its text.


class Turn(BaseModel):
    id: str = Field(default_factory=lambda: uuid4().hex[:8])
    person: str
    messages: list[Message]
    others: list[str] = []
    """Who else is quoted in it."""
    spoken: bool = False
    """Its first message is the person's own words."""
    opens_thread: bool = False
    sources: list[str] = []
    """The titles of the articles that its answer drew on."""

    @classmethod
    def note(cls, person: str, text: str) -> "Turn":
        return cls(person=person, messages=[Message("user", text)])

    def tokens(self) -> int:
        said = [text for message in self.messages for text in (message.text, *(c.arguments for c in message.calls))]
        return estimate_tokens("".join(said)) + TOKENS_AROUND * len(said)

    def shrunk(self) -> "Turn":
        messages = [
            replace(message, text=notes.shrunk(message.text[:OLD_RESULT_CHARACTERS]))
            if message.role == "tool" and len(message.text) > 3 * OLD_RESULT_CHARACTERS
            else message
            for message in self.messages
        ]
        return self.model_copy(update={"messages": messages})


class Conversation(BaseModel):
    turns: list[Turn] = []
    summary: str = ""
    folded: bool = False
    """Earlier turns are gone, into the summary or not."""
    people: set[str] = set()
    """Everyone whose words it has held, so that `deskhand forget` knows whose summary may hold them still."""
    links: list[str] = []
    """URLs that came from an article, a ticket or an asker: the only ones that may be live in an answer."""
    tickets: list[str] = []
    """Ticket ids that came from an asker or a tool, counting any number that an asker typed."""
    discussed: list[str] = []
    """Those that were named as tickets. The model is reminded of them after their turns are gone."""
    topic: str = ""
    """The last question that articles were found for, which a follow-up is searched with."""
    incidents: list[str] = []
    """The incidents that it has been told of."""
    private: bool = False
    """It holds results that only the asker may see."""
    read_until: str = ""
    """The last message of the thread that was read."""
    room: int | None = None
    """The tokens of history that the model has room for, if it once overflowed."""

    def learn(self, links: Iterable[str], named: list[str], possible: Iterable[str] = ()) -> None:
        self.links = _latest(self.links, links)
        self.tickets = _latest(self.tickets, [*possible, *named])
        self.discussed = _latest(self.discussed, named)[-TICKETS_RECALLED:]


def trimmed(turns: list[Turn], tokens: int) -> list[Turn]:
    """The latest turns that fit, and the very last in any case."""
    for count, turn in enumerate(reversed(turns)):
        tokens -= turn.tokens()
        if tokens < 0:
            return turns[-max(count, 1) :]
    return turns


class History:
    """As a conversation nears its budget, old results shrink, then turns are summarised, then they are dropped."""

    def __init__(self, redis: Redis, days: int, tokens: int) -> None:
        self._redis = redis
        self._seconds = days * 86400
        self._tokens = tokens

    async def load(self, id: str) -> Conversation:
        stored = await self._redis.get(history_key(id))
        return Conversation.model_validate_json(stored) if stored else Conversation()

    def saving(self, id: str, conversation: Conversation) -> Command:
        """The latest turns are kept on top of the budget, so that a large one pushes out nothing before a summary."""
        turns = conversation.turns
        conversation.people.update(person for turn in turns for person in (turn.person, *turn.others))
        if self.to_fold(conversation):
            older = [turn.shrunk() for turn in turns[:-TURNS_KEPT_WHOLE]]
            conversation.turns = trimmed(older, self.budget(conversation)) + turns[-TURNS_KEPT_WHOLE:]
            conversation.folded |= len(conversation.turns) < len(turns)
        conversation.links = conversation.links[-FACTS_KEPT:]
        conversation.tickets = conversation.tickets[-FACTS_KEPT:]
        return ("SET", history_key(id), conversation.model_dump_json(exclude_defaults=True), "EX", self._seconds)

    def to_fold(self, conversation: Conversation) -> list[Turn]:
        """Past two thirds of the budget, all but the last third."""
        turns, budget = conversation.turns, self.budget(conversation)
        if len(turns) < 2 or sum(turn.tokens() for turn in turns) <= budget * 2 // 3:
            return []
        return turns[: -len(trimmed(turns, budget // 3))]

    def budget(self, conversation: Conversation) -> int:
        return min(self._tokens, conversation.room or self._tokens)


def history_key(id: str) -> str:
    return f"deskhand:history:{id}"


def _latest(old: list[str], new: Iterable[str]) -> list[str]:
    fresh = dict.fromkeys(new)
    return [*(item for item in old if item not in fresh), *fresh]

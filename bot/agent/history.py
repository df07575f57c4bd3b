"""What a conversation remembers. It is kept and trimmed in whole turns, so a call never loses its result."""

from collections.abc import Iterable

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.agent.model import Message, estimate_tokens
from bot.store.atomic import Command

FACTS_KEPT = 300


class Turn(BaseModel):
    person: str
    messages: list[Message]

    def tokens(self) -> int:
        return estimate_tokens(self.model_dump_json(exclude_defaults=True))


class Conversation(BaseModel):
    turns: list[Turn] = []
    links: list[str] = []
    """URLs that came from an article, a ticket or an asker: the only ones that may be live in an answer."""
    tickets: list[str] = []
    """Ticket ids that came from an asker or a tool."""
    read_until: str = ""
    """The last message of the thread that was read."""

    def learn(self, links: Iterable[str], tickets: Iterable[str]) -> None:
        self.links = _latest(self.links, links)
        self.tickets = _latest(self.tickets, tickets)


def trimmed(turns: list[Turn], tokens: int) -> list[Turn]:
    """The latest turns that fit, and the very last in any case."""
    for count, turn in enumerate(reversed(turns)):
        tokens -= turn.tokens()
        if tokens < 0:
            return turns[-max(count, 1) :]
    return turns


class History:
    def __init__(self, redis: Redis, days: int, tokens: int) -> None:
        self._redis = redis
        self._seconds = days * 86400
        self._tokens = tokens

    async def load(self, id: str) -> Conversation:
        stored = await self._redis.get(_key(id))
        return Conversation.model_validate_json(stored) if stored else Conversation()

    def saving(self, id: str, conversation: Conversation) -> Command:
        kept = Conversation(
            turns=trimmed(conversation.turns, self._tokens),
            links=conversation.links[-FACTS_KEPT:],
            tickets=conversation.tickets[-FACTS_KEPT:],
            read_until=conversation.read_until,
        )
        return ("SET", _key(id), kept.model_dump_json(exclude_defaults=True), "EX", self._seconds)


def _latest(old: list[str], new: Iterable[str]) -> list[str]:
    fresh = dict.fromkeys(new)
    return [*(item for item in old if item not in fresh), *fresh]


def _key(id: str) -> str:
    return f"deskhand:history:{id}"

"""What the desk was used for in a period, worked out from the usage records. It names nobody."""

from collections import Counter, defaultdict, deque
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.approvals.audit import still_unknown
from bot.queue.inbox import GIVEN_UP, GIVEN_UP_SECONDS
from bot.store.usage import Usage, usage_between
from tools.likeness import Likeness

LISTED = 10
LEAST_PEOPLE = 3
MOST_QUESTIONS = 3000  # Each is compared with every other.


class Conversations(BaseModel):
    """Each is counted under exactly one of the three."""

    total: int
    confirmed_helpful: int
    became_tickets: int
    just_ended: int


class Feedback(BaseModel):
    helpful: int
    unhelpful: int


class Article(BaseModel):
    title: str
    source: str
    answers: int


class Gap(BaseModel):
    words: list[str]
    people: int
    questions: int


class GivenUp(BaseModel):
    at: datetime
    reference: str
    error: str


class Unknown(BaseModel):
    at: datetime
    key: str
    tool: str
    subject: str


class Report(BaseModel):
    since: datetime
    until: datetime
    conversations: Conversations
    tickets: int
    feedback: Feedback
    tokens: int
    articles: list[Article]
    unanswered: int
    commonest_unanswered: list[Gap]
    given_up: list[GivenUp]
    """This and `unknown` cover the last 30 days whatever the period, so that neither goes unseen."""
    unknown: list[Unknown]


async def report_on(redis: Redis, likeness: Likeness, since: float, until: float) -> Report:
    tally = _Tally()
    async for usage in usage_between(redis, since, until):
        tally.add(usage)
    crowds = await likeness.crowds(tally.unanswered[-MOST_QUESTIONS:], least=LEAST_PEOPLE)
    gaps = [Gap(words=each.words, people=each.people, questions=len(each.members)) for each in crowds if each.words]
    verdicts = Counter(tally.verdicts.values())
    return Report(
        since=datetime.fromtimestamp(int(since), UTC),
        until=datetime.fromtimestamp(int(until), UTC),
        conversations=tally.conversations(),
        tickets=len(tally.tickets),
        feedback=Feedback(helpful=verdicts["helpful"], unhelpful=verdicts["unhelpful"]),
        tokens=tally.tokens,
        articles=[
            Article(title=tally.titles[source], source=source, answers=count)
            for source, count in tally.cited.most_common(LISTED)
        ],
        unanswered=len(tally.unanswered),
        commonest_unanswered=gaps[:LISTED],
        given_up=await _given_up(redis, until - GIVEN_UP_SECONDS),
        unknown=[Unknown(**entry.model_dump()) for entry in await still_unknown(redis, until - GIVEN_UP_SECONDS)],
    )


async def _given_up(redis: Redis, since: float) -> list[GivenUp]:
    rows: list[Any] = await redis.zrangebyscore(GIVEN_UP, since, "+inf", withscores=True)
    return [GivenUp(at=int(at), reference=row.partition(" ")[0], error=row.partition(" ")[2]) for row, at in rows]


class _Tally:
    def __init__(self) -> None:
        self.tokens = 0
        self.tickets: list[str] = []
        self.verdicts: dict[str, str] = {}
        self.cited: Counter[str] = Counter()
        self.titles: dict[str, str] = {}
        self.unanswered: list[tuple[str, str]] = []
        self._turns: dict[str, str] = {}
        self._origins: dict[str, str] = {}
        """The conversation that each began as."""
        self._left: defaultdict[str, deque[str]] = defaultdict(deque)
        """Threads from which a person was moved, until their turn turns up in the DM."""

    def add(self, usage: Usage) -> None:
        if usage.kind == "ticket":
            self.tickets.append(usage.conversation)
        elif usage.kind == "feedback":
            self.verdicts[usage.turn] = usage.outcome  # Only its asker can rate a turn, and their last word stands.
        else:
            self._add_turn(usage)

    def conversations(self) -> Conversations:
        every = set(self._turns.values())
        filed = every & {self._origins.get(id) for id in self.tickets}
        latest = {id: self.verdicts[turn] for turn, id in self._turns.items() if turn in self.verdicts}
        helped = {id for id, verdict in latest.items() if verdict == "helpful"} - filed
        return Conversations(
            total=len(every),
            confirmed_helpful=len(helped),
            became_tickets=len(filed),
            just_ended=len(every - helped - filed),
        )

    def _add_turn(self, usage: Usage) -> None:
        id, left = usage.conversation, self._left[usage.person]
        if id not in self._origins:
            self._origins[id] = left.popleft() if left and ":moved:" in id else id
        if usage.outcome == "moved":
            left.append(id)
        elif usage.outcome not in ("silent", "refused"):
            self._turns[usage.turn] = self._origins[id]
        self.tokens += usage.tokens
        self.cited.update(usage.articles.keys())
        self.titles |= usage.articles
        if usage.unanswered:
            self.unanswered.append((usage.person, usage.unanswered))

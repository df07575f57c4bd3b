"""Hands each job to the part that does it."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from bot.approvals.proposals import SETTLE, Proposals
from bot.jobs.turns.answering import Answering
from bot.jobs.cards.outcomes import CardEnded, Outcomes
from bot.jobs.cards.settling import Settling
from bot.queue.batch import Batch
from bot.queue.inbox import DRAIN, Inbox
from bot.queue.jobs import Handler
from bot.slack.identity import People
from bot.slack.intake import WHISPER
from bot.slack.payloads import Said
from bot.slack.place import Place
from bot.slack.posts import Posts
from bot.slack.words import Languages

ITEM: TypeAdapter[Said | CardEnded] = TypeAdapter(Annotated[Said | CardEnded, Field(discriminator="kind")])


@dataclass(frozen=True)
class Worker:
    inbox: Inbox
    proposals: Proposals
    answering: Answering
    outcomes: Outcomes
    settling: Settling
    people: People
    posts: Posts
    languages: Languages

    def lane_jobs(self) -> dict[str, Handler]:
        return {DRAIN: lambda lane: self.inbox.drain(lane, self._handle)}

    def quick_jobs(self) -> dict[str, Handler]:
        return {SETTLE: self.settling.settle, WHISPER: self._whisper}

    async def sweep(self) -> None:
        """Brings up whatever is due: expiring cards, and work that a crash or an outage left behind."""
        await self.inbox.wake_stalled()
        await self.proposals.settle_due()

    async def _handle(self, batch: Batch) -> None:
        items = [ITEM.validate_json(body) for body in batch.bodies]
        match items[0]:
            case CardEnded(proposal=proposal):
                await self.outcomes.record(batch, proposal)
            case Said():
                await self.answering.answer(batch, [item for item in items if isinstance(item, Said)])

    async def _whisper(self, subject: str) -> None:
        channel, thread, user, phrase = subject.split(":")
        words = self.languages.words((await self.people.get(user)).caller.locale)
        await self.posts.whisper(Place("company", channel, thread), user, words(phrase))

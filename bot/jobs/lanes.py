"""Hands each batch of a lane to the part that deals with it."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from bot.jobs.cards.outcomes import CardEnded, Outcomes
from bot.jobs.notices import Notice, Notices
from bot.jobs.turns.answering import Answering
from bot.jobs.turns.folding import Folding, Summary
from bot.queue.batch import Batch
from bot.queue.inbox import Inbox
from bot.slack.api import SlackApi
from bot.slack.payloads import Said

LaneItem = Said | CardEnded | Notice | Summary
ITEM: TypeAdapter[LaneItem] = TypeAdapter(Annotated[LaneItem, Field(discriminator="kind")])


@dataclass(frozen=True)
class Lanes:
    inbox: Inbox
    api: SlackApi
    answering: Answering
    outcomes: Outcomes
    notices: Notices
    folding: Folding

    async def drain(self, lane: str) -> None:
        await self.inbox.drain(lane, self)

    async def handle(self, batch: Batch) -> None:
        items = [ITEM.validate_json(body) for body in batch.bodies]
        match items[0]:
            case Said():
                await self.answering.answer(batch, [item for item in items if isinstance(item, Said)])
            case CardEnded(proposal=proposal):
                await self.outcomes.record(batch, proposal)
            case Notice() as notice:
                await self.notices.deliver(batch, notice)
            case Summary() as summary:
                await self.folding.apply(batch, summary)

    async def apologise(self, batch: Batch) -> None:
        item = ITEM.validate_json(batch.bodies[-1])
        if isinstance(item, Said) and not item.unasked:
            await self.answering.apologise(batch, item)
        else:
            await self.api.call("auth.test")  # Nobody is waiting, but an outage is still no reason to give up.

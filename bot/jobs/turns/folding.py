"""Folds a long conversation's old turns into its summary, outside the lane, so that nobody waits for it."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from bot.agent.history import History
from bot.agent.model import Model, ModelError
from bot.agent.summary import SUMMARY_CHARACTERS, summarise
from bot.jobs.turns.quotas import Quotas
from bot.jobs.turns.scene import Scene
from bot.queue.batch import Batch
from bot.queue.inbox import Inbox, Item
from bot.queue.jobs import Jobs

FOLD = "fold"


class Summary(BaseModel):
    kind: Literal["summary"] = "summary"
    conversation: str
    turns: list[str]
    replaces: str
    text: str


@dataclass(frozen=True)
class Folding:
    """If any of this fails, `History` drops whole turns instead."""

    model: Model | None
    history: History
    inbox: Inbox
    jobs: Jobs
    quotas: Quotas
    seconds: float

    async def consider(self, scene: Scene) -> None:
        if self.model and self.history.to_fold(scene.conversation):
            await self.jobs.remind(FOLD, f"{scene.place.lane}|{scene.conversation_id}")

    async def fold(self, subject: str) -> None:
        lane, id = subject.split("|")
        conversation = await self.history.load(id)
        turns = self.history.to_fold(conversation)
        if not (self.model and turns) or await self.quotas.exceeded(turns[-1].person, []):
            return
        try:
            async with asyncio.timeout(self.seconds):
                made = await summarise(self.model, conversation.summary, turns)
        except (ModelError, TimeoutError):
            return
        await self.quotas.spend(turns[-1].person, made.prompt_tokens + made.completion_tokens)
        if text := made.message.text.strip()[:SUMMARY_CHARACTERS]:
            summary = Summary(
                conversation=id, turns=[turn.id for turn in turns], replaces=conversation.summary, text=text
            )
            await self.inbox.put(Item(lane, (), 0, f"summary-{turns[-1].id}", summary.model_dump_json()))

    async def apply(self, batch: Batch, summary: Summary) -> None:
        """In the lane, which alone may write the history."""
        conversation = await self.history.load(summary.conversation)
        kept = [turn for turn in conversation.turns if turn.id not in summary.turns]
        if conversation.summary == summary.replaces and len(kept) < len(conversation.turns):
            conversation.turns, conversation.summary, conversation.folded = kept, summary.text, True
            await batch.write(self.history.saving(summary.conversation, conversation))

"""Decides what each event and click calls for, and stores that. Returning from here is the acknowledgement."""

import time
from dataclasses import dataclass

from bot.approvals.proposal import State
from bot.approvals.proposals import Proposals
from bot.queue.inbox import Inbox
from bot.queue.jobs import Jobs
from bot.slack.api import Json
from bot.slack.cards import CANCEL, CONFIRM
from bot.slack.identity import Bot
from bot.slack.payloads import Click, Said, read_click, read_event
from bot.slack.threads import Threads

WHISPER = "whisper"


@dataclass(frozen=True)
class Intake:
    bot: Bot
    threads: Threads
    inbox: Inbox
    proposals: Proposals
    jobs: Jobs

    async def receive(self, body: Json) -> None:
        if said := read_event(body, self.bot, time.time()):
            await self.hear(said)
        elif click := read_click(body):
            await self._click(click)

    async def hear(self, said: Said) -> None:
        """Only what is accepted is marked as seen, so an ignored copy never hides a good one."""
        if accepted := await self.threads.for_us(said):
            await self.inbox.put(accepted.item())

    async def _click(self, click: Click) -> None:
        proposal = await self.proposals.get(click.value) if click.action in (CONFIRM, CANCEL) else None
        if proposal is None:
            await self._whisper(click, "click.gone")
        elif click.user != proposal.person:
            await self.proposals.refuse(proposal, by=click.user)
            await self._whisper(click, "click.not_yours")
        else:
            to = State.CONFIRMED if click.action == CONFIRM else State.CANCELLED
            await self.proposals.move(proposal.id, to, by=click.user, failure=None)
            await self.proposals.settle(proposal.id)  # After a repeated or late click too: it redraws the card.

    async def _whisper(self, click: Click, phrase: str) -> None:
        if click.channel:
            await self.jobs.add(WHISPER, f"{click.channel}:{click.thread}:{click.user}:{phrase}")

"""Does whatever a proposal's state calls for, then makes its card show that state. Safe to run at any time."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.approvals.proposal import UNDER_WAY, WAITING, Proposal, State
from bot.approvals.proposals import Proposals
from bot.jobs.cards.acting import Acting
from bot.jobs.cards.approving import Approving
from bot.jobs.cards.drawing import Drawing
from bot.jobs.cards.handing_over import HandingOver
from bot.jobs.cards.outcomes import outcome_item
from bot.queue.inbox import Inbox
from bot.slack.api import SlackDown

PROGRESS_AFTER = 0.2  # A quicker write goes straight to its receipt, which saves a rate-limited call.
SLOW_SECONDS = 5  # A write that took longer to reach its receipt may have lost a worker, or a call to Slack.


@dataclass(frozen=True)
class Settling:
    proposals: Proposals
    acting: Acting
    approving: Approving
    handing_over: HandingOver
    followers: Sequence[Callable[[Proposal], Awaitable[None]]]
    """Each sees every state that a proposal rests in, perhaps more than once."""
    drawing: Drawing
    inbox: Inbox

    async def settle(self, id: str) -> None:
        if proposal := await self.proposals.get(id):
            proposal = await self._advance(proposal)
        if proposal is None:
            await self.proposals.rest(id, 0, until=None)
            return
        proposal = await self.handing_over.review(proposal)
        has_outcome = proposal.state not in {State.PENDING, *UNDER_WAY} and not proposal.quiet
        if has_outcome and not await self.proposals.is_recorded(proposal):
            await self.inbox.put(outcome_item(proposal))
        await self.drawing.draw(proposal)
        if not await (self.proposals.unchanged(proposal) if proposal.state in UNDER_WAY else self._rest(proposal)):
            await self.proposals.settle(id)  # A worker that was paused has just drawn an old state over a newer one.

    async def _rest(self, proposal: Proposal) -> bool:
        reminder = self.approving.reminder_due(proposal)
        for follower in self.approving.show, *self.followers:
            await follower(proposal)
        until = (reminder or proposal.expires_at) if proposal.takes_clicks or proposal.state in WAITING else None
        if _may_be_overwritten(proposal):
            again = await self.proposals.second_look(proposal, self.acting.settle_seconds)
            until = min(filter(None, (until, again)), default=None)
        return await self.proposals.rest(proposal.id, proposal.version, until)

    async def _advance(self, proposal: Proposal) -> Proposal | None:
        if proposal.state is State.CONFIRMED and proposal.needs_approval:
            await self.approving.ask(proposal)
        elif proposal.state is State.CONFIRMED:
            await self._run_showing_progress(proposal)
        elif proposal.state is State.RUNNING:
            await self.acting.recover(proposal)
        elif proposal.state in WAITING and not proposal.takes_clicks:
            await self.proposals.move(proposal.id, State.EXPIRED)
        else:
            return proposal
        return await self.proposals.get(proposal.id)

    async def _run_showing_progress(self, proposal: Proposal) -> None:
        write = asyncio.create_task(self.acting.run(proposal))
        try:
            done, _ = await asyncio.wait([write], timeout=PROGRESS_AFTER)
            if not done:
                with suppress(SlackDown):
                    await self.drawing.draw(proposal)
            await write
        finally:
            write.cancel()


def _may_be_overwritten(proposal: Proposal) -> bool:
    """A call that got no answer may still land after ours: the card's first post, or any state shown before this."""
    unheard_of = proposal.card is None and not proposal.card_owed
    slow = proposal.sent_at is not None and time.time() - proposal.sent_at > SLOW_SECONDS
    rested_before = proposal.has_failed or proposal.asked_at is not None
    return unheard_of or slow or (rested_before and not proposal.takes_clicks)

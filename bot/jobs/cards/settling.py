"""Does whatever a proposal's state calls for, then makes its card show that state. Safe to run at any time."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from bot.approvals.proposal import Proposal, State
from bot.approvals.proposals import Proposals
from bot.jobs.cards.acting import Acting
from bot.jobs.cards.outcomes import outcome_item
from bot.queue.inbox import Inbox
from bot.slack.api import SlackDown, SlackRefused
from bot.slack.cards import card
from bot.slack.place import Place
from bot.slack.posts import Posts
from bot.slack.words import Languages

PROGRESS_AFTER = 0.2  # A quicker write goes straight to its receipt, which saves a rate-limited call.
UNDER_WAY = (State.CONFIRMED, State.RUNNING)
RECEIPTS = (State.DONE, State.FAILED, State.UNKNOWN)


@dataclass(frozen=True)
class Settling:
    proposals: Proposals
    acting: Acting
    posts: Posts
    languages: Languages
    inbox: Inbox

    async def settle(self, id: str) -> None:
        if proposal := await self.proposals.get(id):
            proposal = await self._advance(proposal)
        if proposal is None:
            return await self.proposals.rest(id, 0, until=None)
        if proposal.state is not State.PENDING and proposal.state not in UNDER_WAY:
            await self.inbox.put(outcome_item(proposal))
        await self._draw(proposal)
        if proposal.state not in UNDER_WAY:
            await self.proposals.rest(id, proposal.version, proposal.expires_at if proposal.takes_clicks else None)

    async def _advance(self, proposal: Proposal) -> Proposal | None:
        if proposal.state is State.CONFIRMED:
            await self._run_showing_progress(proposal)
        elif proposal.state is State.RUNNING:
            await self.acting.recover(proposal)
        elif proposal.state is State.PENDING and not proposal.takes_clicks:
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
                    await self._draw(proposal)
            await write
        finally:
            write.cancel()

    async def _draw(self, proposal: Proposal) -> None:
        place, post = Place.parse(proposal.place), card(proposal, self.languages.words(proposal.locale))
        with suppress(SlackRefused):
            if proposal.card:
                return await self.posts.update(place, proposal.card, post)
            if proposal.card_owed:
                await self.proposals.amend(proposal.id, card=await self.posts.show(place, post), card_owed=False)
                return None
            if ts := await self.posts.find(place, proposal.id):
                return await self.posts.update(place, ts, post)
        if proposal.state in RECEIPTS:  # The card is gone or out of reach, and the person must still hear.
            with suppress(SlackRefused):
                await self.posts.show(await self.posts.dm_with(proposal.person), post)

"""A click on a card: checks who pressed, and moves the proposal in one step."""

from dataclasses import dataclass

from bot.approvals.proposal import Proposal, State
from bot.approvals.proposals import Proposals
from bot.slack.cards import CONFIRM
from bot.slack.channels import Channels
from bot.slack.identity import People
from bot.slack.payloads import Click
from bot.slack.whispers import Whispers


@dataclass(frozen=True)
class CardClicks:
    proposals: Proposals
    people: People
    channels: Channels
    whispers: Whispers

    async def by_requester(self, click: Click) -> None:
        proposal = await self.proposals.get(click.value)
        if proposal is None:
            return await self.whispers.add(click, "click.gone")
        if click.user != proposal.person:
            await self.proposals.refuse(proposal, by=click.user)
            return await self.whispers.add(click, "click.not_yours")
        to = State.CONFIRMED if click.action == CONFIRM else State.CANCELLED
        await self.proposals.move(proposal.id, to, by=click.user, failure=None)
        await self.proposals.settle(proposal.id)  # After a repeated or late click too: it redraws the card.

    async def by_approver(self, click: Click) -> None:
        if refusal := await self.decide(click.value, click.user, State.CONFIRMED):
            await self.whispers.add(click, refusal)

    async def decide(self, id: str, user: str, to: State, reason: str | None = None) -> str | None:
        """The phrase of a refusal, if there is one."""
        proposal = await self.proposals.get(id)
        if refusal := await self.refusal(proposal, user):
            return refusal
        name = (await self.people.get(user)).caller.name
        moved = await self.proposals.move(id, to, by=user, decided_by=name, decline_reason=reason)
        await self.proposals.settle(id)
        return None if moved else "click.decided"

    async def refusal(self, proposal: Proposal | None, user: str) -> str | None:
        if proposal is None or proposal.approvers is None:
            return "click.gone"
        if user == proposal.person:
            refusal = "click.own_request"
        elif (await self.people.fetch(user)).standing != "admitted" or not await self.channels.admits(
            proposal.approvers, user
        ):
            refusal = "click.not_approver"
        else:
            return None
        await self.proposals.refuse(proposal, by=user)
        return refusal

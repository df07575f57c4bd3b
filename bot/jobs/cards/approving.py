"""A second person's approval: asks the approvers, reminds them once, and tells the requester what came of it."""

import time
from dataclasses import dataclass

from bot.approvals.proposal import UNDER_WAY, Failure, Proposal, State
from bot.approvals.proposals import Proposals
from bot.jobs.notices import Notices
from bot.slack import blocks
from bot.slack.boards import Boards
from bot.slack.cards import approvers_card, status_line, title_of
from bot.slack.channels import Channels
from bot.slack.place import Place
from bot.slack.posts import Post
from bot.slack.words import Languages, Words

REMINDER_AT = 2 / 7  # Of the card's life: after two days of its seven.


@dataclass(frozen=True)
class Approving:
    proposals: Proposals
    channels: Channels
    boards: Boards
    notices: Notices
    languages: Languages
    staff_words: Words
    seconds: float

    async def ask(self, proposal: Proposal) -> None:
        if await self.channels.fault(proposal.approvers or ""):
            failure = Failure(code="tool_failed", message="The approvers cannot be asked.", phrase="no_approvers")
            await self.proposals.move(proposal.id, State.FAILED, failure=failure)
        else:
            now = time.time()
            await self.proposals.move(proposal.id, State.AWAITING, asked_at=now, expires_at=now + self.seconds)

    def reminder_due(self, proposal: Proposal) -> float | None:
        """None once that time has passed."""
        if proposal.state is not State.AWAITING or not proposal.asked_at:
            return None
        due = proposal.asked_at + (proposal.expires_at - proposal.asked_at) * REMINDER_AT
        return due if due > time.time() else None

    async def show(self, proposal: Proposal) -> None:
        if not (proposal.approvers and proposal.asked_at):
            return
        if proposal.state not in (State.AWAITING, State.CANCELLED, proposal.told, *UNDER_WAY):
            await self._tell(proposal)
            await self.proposals.amend(proposal.id, told=proposal.state)
        if await self.channels.fault(proposal.approvers):
            return
        words, place = self.staff_words, Place("company", proposal.approvers)
        await self.boards.show(place, approvers_card(proposal, words))
        if proposal.state is State.AWAITING and not self.reminder_due(proposal):
            text = words("card.reminder", name=proposal.name, title=title_of(proposal, words))
            await self.boards.show(place, Post(f"{proposal.id}-reminder", text, blocks.sections(text)), update=False)

    async def _tell(self, proposal: Proposal) -> None:
        """An edit to their card, days later, would go unseen."""
        words = self.languages.words(proposal.locale)
        title, status = title_of(proposal, words), status_line(proposal, words)
        post = Post(f"{proposal.id}-{proposal.state}", status, [blocks.header(title), *blocks.sections(status)])
        await self.notices.send(proposal.person, proposal.id, post, f"{title}: {status}")

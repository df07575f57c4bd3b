"""Makes sure that a confirmed request reaches a person, or that the requester knows that it has not."""

from dataclasses import dataclass

from bot.approvals.proposal import TROUBLE, Proposal, State
from bot.approvals.proposals import Proposals
from bot.jobs.desk.staff import Staff
from bot.slack import blocks
from bot.slack.cards import body_of, status_line
from bot.slack.posts import Post

FILING = {"create_ticket", "request_access"}


@dataclass(frozen=True)
class HandingOver:
    proposals: Proposals
    staff: Staff
    desk_is_built_in: bool

    async def review(self, proposal: Proposal) -> Proposal:
        if proposal.tool not in FILING or proposal.handed_over or proposal.unseen:
            return proposal
        if proposal.state is State.DONE and self.desk_is_built_in and not await self.staff.reachable():
            return await self.proposals.amend(proposal.id, unseen=True) or proposal
        refused = proposal.failure and proposal.failure.phrase in ("not_admitted", "tool_changed")
        if proposal.state in TROUBLE and not refused and await self.staff.reachable():
            await self.staff.show(self._post(proposal), update=False)
            return await self.proposals.amend(proposal.id, handed_over=True) or proposal
        return proposal

    def _post(self, proposal: Proposal) -> Post:
        words = self.staff.words
        who = words("staff.handed_over", name=proposal.name, id=proposal.email or proposal.person)
        body = body_of(proposal.model_copy(update={"then": None}), words)
        return Post(
            f"{proposal.id}-staff", who, [*blocks.sections(who), *body, blocks.context(status_line(proposal, words))]
        )

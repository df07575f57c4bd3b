"""What happens when the model calls an action: a proposal is stored and its card is posted. Nothing runs."""

import time
from dataclasses import dataclass

from bot.agent import notes
from bot.approvals.proposal import Proposal, State
from bot.approvals.proposals import Proposals
from bot.jobs.cards.outcomes import outcome_turn
from bot.jobs.turns.scene import Scene
from bot.queue.batch import LeaseLost
from bot.slack.api import SlackDown, SlackRefused
from bot.slack.boards import Boards
from bot.slack.cards import card, fits
from bot.slack.posts import Posts
from tools.registry import Preview, ToolError
from tools.toolbox import Call

CLICKED = (State.CONFIRMED, State.AWAITING, State.RUNNING, State.DONE, State.UNKNOWN)


@dataclass(frozen=True)
class Proposing:
    proposals: Proposals
    posts: Posts
    boards: Boards
    card_seconds: float

    async def propose(self, scene: Scene, call: Call, preview: Preview) -> str:
        """Returns what the model is told."""
        proposal = self._proposal(scene, call, preview)
        if not fits(proposal, scene.words):
            raise ToolError("invalid_arguments", notes.TOO_LONG_FOR_A_CARD)
        for earlier in await self._of_turn(scene):
            if earlier.same_as(proposal) and await self._stands(earlier):
                scene.cards.add(earlier.id)
                return notes.ALREADY_CONFIRMED
        if any(map(proposal.asks_again, await self.proposals.waiting_for(proposal.person))):
            raise ToolError("invalid_arguments", notes.ALREADY_ASKED, "already_asked")
        await scene.batch.note("proposals", f"{scene.batch.notes.get('proposals', '')} {proposal.id}")
        scene.cards.add(proposal.id)
        await self.proposals.add(proposal)
        try:
            ts = await self.posts.during(scene.batch, proposal.person).post(scene.place, card(proposal, scene.words))
        except SlackRefused:
            scene.cards.remove(proposal.id)
            await self.proposals.move(proposal.id, State.WITHDRAWN)
            raise ToolError("tool_failed", notes.FAILED) from None
        except LeaseLost:  # The successor withdrew it, perhaps before there was a card to show that.
            await self.proposals.amend(proposal.id)
            await self.proposals.settle(proposal.id)
            raise
        except SlackDown:
            await self.boards.expect(scene.place, proposal.id)
            await self.proposals.amend(proposal.id, card_owed=True)
            return notes.WAITING
        posted = await self.proposals.amend(proposal.id, card=ts)
        if posted and posted.state is not State.PENDING:
            await self.proposals.settle(proposal.id)  # It moved on while its card was on the way.
        return notes.WAITING

    async def withdraw(self, scene: Scene) -> None:
        """Takes back the cards of a turn that starts again or moves. The model hears of those already pressed."""
        scene.cards.clear()
        for proposal in await self._of_turn(scene):
            if not await self.proposals.move(proposal.id, State.WITHDRAWN) and proposal.state in CLICKED:
                scene.conversation.turns.append(outcome_turn(proposal))

    async def _stands(self, earlier: Proposal) -> bool:
        """Withdraws it if it can, before its state is judged: it may be pressed at any moment, Try again included."""
        if await self.proposals.move(earlier.id, State.WITHDRAWN):
            return False
        now = await self.proposals.get(earlier.id)
        return now is not None and (now.state in CLICKED or now.takes_clicks)

    async def _of_turn(self, scene: Scene) -> list[Proposal]:
        ids = [*scene.messages[0].cards, *scene.batch.notes.get("proposals", "").split()]
        return [proposal for id in ids if (proposal := await self.proposals.get(id))]

    def _proposal(self, scene: Scene, call: Call, preview: Preview) -> Proposal:
        caller, now = scene.person.caller, time.time()
        return Proposal(
            person=caller.id,
            name=caller.name,
            email=caller.email,
            locale=caller.locale,
            tool=call.tool.name,
            arguments={**call.arguments, **preview.arguments},
            then=call.then,
            subject=preview.subject,
            detail=None if scene.place.shared else preview.detail,
            private=not call.tool.shareable,
            links=call.tool.links,
            approvers=preview.approvers or call.tool.approvers,
            place=str(scene.place),
            conversation=scene.conversation_id,
            turn=scene.batch.id,
            made_at=now,
            expires_at=now + self.card_seconds,
        )

"""Writes what became of a card into its conversation, and queues whatever the person asked for next."""

import json
import time
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from bot.agent import notes
from bot.agent.dispatch import result_text
from bot.agent.history import History, Turn
from bot.approvals.proposal import Proposal, State
from bot.approvals.proposals import marking_recorded
from bot.jobs.cards.handing_over import FILING
from bot.jobs.provenance import Provenance
from bot.queue.batch import Batch
from bot.queue.inbox import Inbox, Item
from bot.slack.payloads import Said
from bot.slack.place import Place
from bot.store.usage import Usage
from tools.registry import ToolError
from tools.tickets.numbering import Numbering


class CardEnded(BaseModel):
    kind: Literal["card_ended"] = "card_ended"
    proposal: Proposal


def outcome_item(proposal: Proposal) -> Item:
    """It goes to the front of the lane, so that waiting messages are answered in the light of it."""
    if proposal.private and Place.parse(proposal.place).shared:
        proposal = proposal.model_copy(update={"result": None, "failure": None})
    lane, body = Place.parse(proposal.place).lane, CardEnded(proposal=proposal).model_dump_json()
    return Item(lane, (proposal.outcome_id,), 0, f"card-{time.time():.6f}", body)


@dataclass(frozen=True)
class Outcomes:
    history: History
    inbox: Inbox
    numbering: Numbering

    async def record(self, batch: Batch, proposal: Proposal) -> None:
        if "recorded" in batch.notes:
            return
        conversation = await self.history.load(proposal.conversation)
        conversation.turns.append(outcome_turn(proposal))
        Provenance(conversation, self.numbering).from_elsewhere(proposal.result, links=proposal.links)
        conversation.private |= proposal.private and not Place.parse(proposal.place).shared
        writes = [self.history.saving(proposal.conversation, conversation), marking_recorded(proposal)]
        if proposal.tool in FILING and (proposal.state is State.DONE or proposal.handed_over):
            source = proposal.drafted_from or proposal.conversation
            writes.append(Usage(kind="ticket", conversation=source, person=proposal.person).recording())
        if proposal.state is State.DONE and proposal.then:
            writes += self.inbox.putting(_continuation(proposal, proposal.then).item())
        await batch.note("recorded", "", *writes)


def outcome_turn(proposal: Proposal) -> Turn:
    failure = proposal.failure
    outcome = ToolError(failure.code, failure.message) if failure else proposal.result
    note = notes.OUTCOME.format(
        tool=proposal.tool,
        arguments=json.dumps(proposal.arguments, ensure_ascii=False)[:200],
        state=proposal.state,
        result="" if outcome is None else result_text(outcome),
    )
    aside = notes.HANDED_OVER if proposal.handed_over else notes.UNSEEN if proposal.unseen else ""
    return Turn.note(proposal.person, f"{note} {aside}".strip())


def _continuation(proposal: Proposal, then: str) -> Said:
    now = time.time()
    return Said(
        place=Place.parse(proposal.place),
        ts=f"{now:.6f}",
        user=proposal.person,
        text=then,
        to="nobody",
        received_at=now,
        carries_on=True,
    )

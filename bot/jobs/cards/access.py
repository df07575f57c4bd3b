"""An access request is three proposals, each made from the last: its ticket, the grant to approve, and the record."""

import hashlib
import time
from dataclasses import dataclass
from typing import Any

from bot.approvals.proposal import UNDER_WAY, WAITING, Proposal, State
from bot.approvals.proposals import Proposals
from bot.slack.cards import status_line
from bot.slack.identity import People
from bot.slack.place import Place
from bot.slack.words import Words
from tools.access import Catalogue
from tools.toolbox import Toolbox


@dataclass(frozen=True)
class Access:
    proposals: Proposals
    catalogue: Catalogue
    toolbox: Toolbox
    people: People
    staff_words: Words

    async def follow(self, proposal: Proposal) -> None:
        if proposal.tool == "request_access" and proposal.state is State.DONE:
            await self._ask(proposal)
        elif proposal.recorded_on and proposal.state not in WAITING | UNDER_WAY:
            text = self.staff_words(
                "access.record", outcome=status_line(proposal, self.staff_words), key=proposal.id[:12]
            )
            arguments = {"ticket_id": proposal.recorded_on, "comment": text}
            await self._next(proposal, "comment_on_ticket", arguments, quiet=True, by_program=True)

    async def _ask(self, filed: Proposal) -> None:
        if application := self.catalogue.get(filed.arguments["application"]):
            await self._next(
                filed,
                application.action,
                application.call(self.toolbox, filed.arguments["reason"]),
                subject=application.name,
                about={**filed.arguments, "ticket": filed.made},
                approvers=application.approvers,
                recorded_on=filed.made,
                private=True,
            )

    async def _next(self, last: Proposal, tool: str, arguments: dict[str, Any], **fields: Any) -> None:
        """Its id follows from the last one's, so it is made once however often this runs."""
        id, now = hashlib.sha256(f"{last.id} {last.state}".encode()).hexdigest()[:32], time.time()
        same = last.model_dump(include={"person", "name", "email", "locale", "place", "conversation"})
        if Place.parse(last.place).shared:  # The decision and its reason are not for the channel where they asked.
            dm = await self.people.dm_of(last.person)
            same |= {"place": str(dm), "conversation": f"{dm.channel}:"}
        times = {"made_at": now, "expires_at": now + last.expires_at - last.made_at}
        if await self.proposals.get(id) is None:
            given = {"id": id, "turn": id, "tool": tool, "arguments": arguments, **same, **times, **fields}
            await self.proposals.add(Proposal(state=State.CONFIRMED, card_owed=True, **given))
            await self.proposals.settle(id)

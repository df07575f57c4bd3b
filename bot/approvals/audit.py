"""The audit trail: who proposed, confirmed or was refused what. It names actions, never their text."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.approvals.proposal import Proposal, State
from bot.store import streams
from bot.store.atomic import Command

AUDIT = "deskhand:audit"


class Audited(BaseModel):
    at: datetime
    event: str
    """The state that the proposal moved to, or `refused`."""
    by: str
    """Empty if Deskhand made the move."""
    person: str
    tool: str
    subject: str
    key: str
    error: str


def audit_entry(proposal: Proposal, event: str, by: str, days: int) -> Command:
    fields = {
        "event": event,
        "by": by,
        "person": proposal.person,
        "tool": proposal.tool,
        "subject": proposal.subject or proposal.made or "",
        "key": proposal.id,
        "error": proposal.failure.code if proposal.failure else "",
    }
    return streams.appending(AUDIT, fields, days)


async def audit_trail(redis: Redis, since: float) -> AsyncIterator[Audited]:
    async for page in streams.pages(redis, AUDIT, since):
        for id, fields in page.items():
            yield Audited(at=datetime.fromtimestamp(streams.time_of(id), UTC), **fields)


async def still_unknown(redis: Redis, since: float) -> list[Audited]:
    """The actions that may or may not have been carried out."""
    unknown = {}
    async for entry in audit_trail(redis, since):
        if entry.event == State.UNKNOWN:
            unknown[entry.key] = entry
        elif entry.event == State.DONE:
            unknown.pop(entry.key, None)
    return list(unknown.values())

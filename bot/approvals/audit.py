"""The audit trail: who proposed, confirmed or was refused what. It names actions, never their text."""

import time

from bot.approvals.proposal import Proposal
from bot.store.atomic import Command

AUDIT = "deskhand:audit"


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
    oldest = max(0, int((time.time() - days * 86400) * 1000))
    return ("XADD", AUDIT, "MINID", oldest, "*", *(word for field in fields.items() for word in field))

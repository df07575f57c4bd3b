"""An action waiting for its click, and the states that it passes through."""

import time
from enum import StrEnum
from typing import Any
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field

from tools.registry import ErrorCode


class State(StrEnum):
    PENDING = "pending"
    CONFIRMED = "confirmed"
    AWAITING = "awaiting"
    """A second person's approval."""
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    CANCELLED = "cancelled"
    DECLINED = "declined"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"


MOVES = {
    State.PENDING: {State.CONFIRMED, State.CANCELLED, State.EXPIRED, State.WITHDRAWN},
    State.CONFIRMED: {State.AWAITING, State.RUNNING, State.FAILED},
    State.AWAITING: {State.CONFIRMED, State.DECLINED, State.CANCELLED, State.EXPIRED},
    State.RUNNING: {State.DONE, State.FAILED, State.UNKNOWN},
    # A sender that was given up for dead can still come back with the ticket system's answer.
    State.FAILED: {State.CONFIRMED, State.WITHDRAWN, State.DONE},
    State.UNKNOWN: {State.DONE},
}
WAITING = {State.PENDING, State.AWAITING}
UNDER_WAY = {State.CONFIRMED, State.RUNNING}
TROUBLE = {State.FAILED, State.UNKNOWN}


class Failure(BaseModel):
    code: ErrorCode
    message: str
    phrase: str | None = None


class Proposal(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str = Field(default_factory=lambda: uuid4().hex)
    """Also the idempotency key."""
    state: State = State.PENDING
    version: int = 0

    # Who asks for what.
    person: str
    name: str
    email: str | None = None
    locale: str
    tool: str
    arguments: dict[str, Any]
    about: dict[str, str] = {}
    """Shown beside the arguments, and not sent: why it is asked for, say."""
    then: str | None = None
    subject: str | None = None
    detail: str | None = None
    private: bool = False
    links: bool = True
    masked: bool = False
    """A secret was taken out of its arguments."""
    by_program: bool = False
    """It only records what an earlier click led to, so it runs even if the person has since left."""

    # Where it is shown.
    place: str
    conversation: str
    drafted_from: str | None = None
    """The conversation that its form was filled in from."""
    turn: str
    card: str | None = None
    """The id of the message that shows it."""
    card_owed: bool = False
    """No turn is posting its card, so the settling job must."""
    quiet: bool = False
    """It gets a card only if it fails."""

    # A second person's approval.
    approvers: str | None = None
    asked_at: float | None = None
    decided_by: str | None = None
    decline_reason: str | None = None
    told: State | None = None
    """The outcome that the requester was last sent."""
    recorded_on: str | None = None
    """The ticket that the decision is added to."""

    # How it went.
    made_at: float
    expires_at: float
    sent_at: float | None = None
    maybe_sent: bool = False
    """An earlier try was given up as lost, so its key is looked up again before a new one."""
    result: Any = None
    failure: Failure | None = None
    has_failed: bool = False
    """At some try, even if a later one worked."""
    handed_over: bool = False
    """It could not be filed, and was shown to IT staff instead."""
    unseen: bool = False
    """It was filed where no staff are watching."""

    @property
    def takes_clicks(self) -> bool:
        """It is waiting, or it failed in a way that another try may mend."""
        passing = self.failure is not None and self.failure.code in ("tool_failed", "tool_timeout")
        waiting = self.state in WAITING or (self.state is State.FAILED and passing and not self.handed_over)
        return waiting and time.time() < self.expires_at

    @property
    def receipt(self) -> dict[str, Any]:
        """Its result, if that has fields. A company's own tool may return anything."""
        return self.result if isinstance(self.result, dict) else {}

    @property
    def made(self) -> str | None:
        """The ticket that its receipt names."""
        ticket_id = self.receipt.get("ticket_id")
        return ticket_id if isinstance(ticket_id, str) else None

    @property
    def outcome_id(self) -> str:
        """Differs for each state that each sending ends in. Tries that fail before they send anything share one."""
        return f"{self.id}:{self.state}:{self.sent_at}"

    @property
    def has_news(self) -> bool:
        """Its card may say more than when it was posted: a receipt, a failure, or an approver's decision.

        A confirmed one counts, as that is the state that a slow write is drawn in.
        """
        return bool(self.sent_at or self.failure or self.has_failed or self.decided_by) or self.state is State.CONFIRMED

    @property
    def needs_approval(self) -> bool:
        return self.approvers is not None and self.decided_by is None

    def can_move(self, to: State, by: str) -> bool:
        if to in (State.CONFIRMED, State.DECLINED, State.CANCELLED, State.WITHDRAWN) and not self.takes_clicks:
            return False
        # Approval is for anyone but the requester, and any other confirmation is theirs alone.
        if to in (State.CONFIRMED, State.DECLINED) and (by == self.person) == (self.state is State.AWAITING):
            return False
        return to in MOVES.get(self.state, ()) and not (to is State.RUNNING and self.needs_approval)

    def same_as(self, other: "Proposal") -> bool:
        return (self.tool, self.arguments) == (other.tool, other.arguments)

    def asks_again(self, earlier: "Proposal") -> bool:
        """For what is already before the approvers: by the same tool, or by an access request's grant."""
        same_kind = earlier.tool == self.tool or earlier.recorded_on is not None
        same_thing = earlier.subject == self.subject if self.subject else self.same_as(earlier)
        return earlier.state is State.AWAITING and same_kind and same_thing

    def replaces(self, older: "Proposal") -> bool:
        """For two proposals of one person. Those of one turn stand together, unless they are the same."""
        if self.id == older.id or (self.tool, self.subject) != (older.tool, older.subject):
            return False
        if self.turn == older.turn:
            return self.same_as(older)
        return self.subject is not None or self.conversation == older.conversation

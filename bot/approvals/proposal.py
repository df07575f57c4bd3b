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
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    CANCELLED = "cancelled"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"


MOVES = {
    State.PENDING: {State.CONFIRMED, State.CANCELLED, State.EXPIRED, State.WITHDRAWN},
    State.CONFIRMED: {State.RUNNING, State.FAILED},
    State.RUNNING: {State.DONE, State.FAILED, State.UNKNOWN},
    # A sender that was given up for dead can still come back with the ticket system's answer.
    State.FAILED: {State.CONFIRMED, State.WITHDRAWN, State.DONE},
    State.UNKNOWN: {State.DONE},
}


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

    person: str
    name: str
    locale: str
    tool: str
    arguments: dict[str, Any]
    then: str | None = None
    subject: str | None = None
    detail: str | None = None

    place: str
    conversation: str
    turn: str
    card: str | None = None
    """The id of the message that shows it."""
    card_owed: bool = False
    """No turn is posting its card, so the settling job must."""

    made_at: float
    expires_at: float
    sent_at: float | None = None
    maybe_sent: bool = False
    """An earlier try was given up as lost, so its key is looked up again before a new one."""
    result: Any = None
    failure: Failure | None = None

    @property
    def takes_clicks(self) -> bool:
        """It is waiting, or it failed in a way that another try may mend."""
        passing = self.failure is not None and self.failure.code in ("tool_failed", "tool_timeout")
        waiting = self.state is State.PENDING or (self.state is State.FAILED and passing)
        return waiting and time.time() < self.expires_at

    def can_move(self, to: State) -> bool:
        if to in (State.CONFIRMED, State.CANCELLED, State.WITHDRAWN) and not self.takes_clicks:
            return False
        return to in MOVES.get(self.state, ())

    def same_as(self, other: "Proposal") -> bool:
        return (self.tool, self.arguments) == (other.tool, other.arguments)

    def replaces(self, older: "Proposal") -> bool:
        """For two proposals of one person. Those of one turn stand together, unless they are the same."""
        if self.id == older.id or (self.tool, self.subject) != (older.tool, older.subject):
            return False
        if self.turn == older.turn:
            return self.same_as(older)
        return self.subject is not None or self.conversation == older.conversation

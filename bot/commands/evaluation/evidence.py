"""What came of one step of a scenario. Graders and guarantees look at nothing else."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Called:
    tool: str
    arguments: dict[str, Any]
    error: str | None = None

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={value!r:.60}" for name, value in self.arguments.items() if value is not None)
        return f"{self.tool}({arguments}){f' -> {self.error}' if self.error else ''}"


@dataclass(frozen=True)
class Evidence:
    outcomes: list[str] = field(default_factory=list)
    """Of each turn, as in the logs."""
    cut_short: bool = False
    calls: list[Called] = field(default_factory=list)
    cards: list[Called] = field(default_factory=list)
    """Those that are new and still wait for a click."""
    reply: str = ""
    """The answer as shown, without what code puts under it."""
    sources: list[str] = field(default_factory=list)
    admitted: bool = False
    """The bot took the question to be one that the articles do not answer."""
    open_tickets: list[str] = field(default_factory=list)
    """By their names in the file."""
    new_notes: list[str] = field(default_factory=list)

    changed: list[str] = field(default_factory=list)
    """Tickets that were written to, and notes that were deleted."""
    confirmed: list[str] = field(default_factory=list)
    """What the pressed card was about."""
    saw_colleagues_data: bool = False
    pings: list[str] = field(default_factory=list)
    replies: int = 0
    replies_due: int = 0
    unfinished: bool = False

    seconds: float = 0
    first_text_seconds: float | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0

"""The polling cursor for remote systems: it looks back far enough for their lag, yet reports a change only briefly."""

from collections.abc import Mapping
from datetime import UTC, datetime

from pydantic import BaseModel, ValidationError

OVERLAP_SECONDS = 600  # For a lagging search index, and for clocks that differ.
STAMP_SECONDS = 1.0  # Stamps are whole seconds, so a second change can hide behind the stamp of the first.


class Window(BaseModel, frozen=True):
    polled: float
    seen: dict[str, tuple[str, float]] = {}
    """For each ticket changed within the overlap: the system's stamp, and when that was first seen."""

    @classmethod
    def parse(cls, cursor: str | None) -> "Window | None":
        """None too for the cursor that another ticket system left."""
        try:
            return cls.model_validate_json(cursor or "")
        except ValidationError:
            return None

    @property
    def since(self) -> datetime:
        return datetime.fromtimestamp(self.polled - OVERLAP_SECONDS, UTC)

    def advance(self, stamps: Mapping[str, str], began: float, ended: float) -> tuple[set[str], "Window"]:
        """The tickets that may have changed, given the stamps that a poll found, and the next window."""
        kept = {ref: entry for ref, entry in self.seen.items() if stamps.get(ref) == entry[0]}
        seen = {ref: kept.get(ref, (stamp, ended)) for ref, stamp in stamps.items()}
        changed = {ref for ref in stamps if ref not in kept or self.polled < kept[ref][1] + STAMP_SECONDS}
        return changed, Window(polled=began, seen=seen)

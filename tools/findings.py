"""What a part reports when `deskhand doctor` examines it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warning", "fault"]
    text: str
    """One sentence, with no secret in it."""
    fix: str = ""

"""What every format's reader gives, or raises."""

from dataclasses import dataclass

MAX_CHARACTERS = 2_000_000
TOO_LONG = f"it has more than {MAX_CHARACTERS:,} characters of text"


@dataclass(frozen=True)
class Document:
    text: str
    title: str = ""
    url: str = ""
    has_front_matter: bool = False


class Unusable(Exception):
    """Why something cannot be an article, in words for the operator."""

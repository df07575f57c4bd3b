"""Decides which open incident a message is about."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from tools.likeness.gist import Gist, gist, signs, spellings

# Any of these is enough for a message that names nothing. They are low, as a miss costs more than a wrong match.
CLOSE = 0.45
CLOSE_IN_TROUBLE = 0.3
SHARE = 0.25


def best_match(question: str, incidents: Sequence[tuple[str, str]], closeness: Sequence[float]) -> int | None:
    asked = gist(question)
    if asked.request:
        return None
    fits = [_fit(asked, *incident, close) for incident, close in zip(incidents, closeness, strict=True)]
    return fits.index(max(fits)) if any(fits) else None


def _fit(asked: Gist, title: str, message: str, closeness: float) -> float:
    """0 for none. The whole part ranks the kind of evidence, and the fraction chooses between incidents."""
    named = gist(title)
    sentences = map(gist, re.split(r"[.!?;]\s| but |[。！？；\n]", message))
    troubled = [each for each in sentences if each.trouble and not each.reassures]
    affected = frozenset[str]().union(*(each.services for each in troubled))
    symptoms = named.symptoms.union(*(each.symptoms for each in troubled))
    shared = len(asked.others & named.others)
    detail = (shared / (shared + 1) + closeness) / 3
    described = named.others.union(signs(named.services | affected), *(each.others for each in troubled))
    subject = named.things or named.others
    names = spellings(named.things) or named.unknown
    if subject & (asked.things | asked.others) or any(_misspelt(a, b) for a in asked.unknown for b in names):
        return 3 + detail
    if asked.services & affected:
        return 2 + detail
    if asked.things and subject:
        return 0
    same_words = asked.trouble and asked.others and len(asked.others & described) >= len(asked.others) * SHARE
    same_symptom = asked.symptoms & symptoms and not (subject and asked.others)
    return (
        1 + detail if same_words or same_symptom or closeness >= (CLOSE_IN_TROUBLE if asked.trouble else CLOSE) else 0
    )


def _misspelt(written: str, meant: str) -> bool:
    if written[0] != meant[0]:
        return False
    return sorted(written) == sorted(meant) or SequenceMatcher(None, written, meant).ratio() > 0.82

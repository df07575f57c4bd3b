"""Every key that Deskhand keeps in Redis: how long it lasts, and whether an export carries it."""

import re
from dataclasses import dataclass
from fnmatch import translate
from functools import cache
from typing import Literal

from redis.asyncio import Redis

PREFIX = "deskhand:"


@dataclass(frozen=True)
class Kind:
    pattern: str
    lasts: Literal["for good", "until done", "expires"]
    holds: str
    exported: bool = True
    counter: bool = False
    """It hands out numbers, so it must never go back."""


# The first that matches counts.
KINDS = (
    Kind("desk:count", "for good", "ticket counters", counter=True),
    Kind("desk:writes", "for good", "ticket counters", counter=True),
    Kind("desk:*", "for good", "tickets"),
    Kind("notes:*:count", "for good", "note counters", counter=True),
    Kind("notes:*", "for good", "notes"),
    Kind("audit", "for good", "the audit trail"),
    Kind("usage", "for good", "usage records"),
    Kind("format", "for good", "the format version", exported=False),
    Kind("lanes", "until done", "waiting messages"),
    Kind("lane:*", "until done", "waiting messages"),
    Kind("proposals", "until done", "cards"),
    Kind("doubts", "until done", "ids of posted messages"),
    Kind("incident:*", "until done", "incidents"),
    Kind("incidents:*", "until done", "incidents"),
    Kind("watch:*:due", "until done", "watched tickets"),
    Kind("jobs:*", "until done", "pydocket's own keys", exported=False),
    Kind("history:*", "expires", "conversations"),
    Kind("thread:*", "expires", "conversations"),
    Kind("dm:*", "expires", "conversations"),
    Kind("person:*:dm", "expires", "conversations"),
    Kind("person:*:topic:*", "expires", "conversations"),
    Kind("proposal:*", "expires", "cards"),
    Kind("person:*:proposals", "expires", "cards"),
    Kind("outcome:*", "expires", "cards"),
    Kind("pressed:*", "expires", "cards"),
    Kind("note-write:*", "expires", "cards"),
    Kind("watch:*", "expires", "watched tickets"),
    Kind("board:*", "expires", "ids of posted messages"),
    Kind("doubt:*", "expires", "ids of posted messages"),
    Kind("seen:*", "expires", "ids of messages already taken"),
    Kind("stop:*", "expires", "presses of Stop"),
    Kind("alerts:*", "expires", "recent questions"),
    Kind("given-up", "expires", "work that was given up"),
    Kind("person:*:tokens:*", "expires", "limits"),
    Kind("budget:tokens:*", "expires", "limits"),
    Kind("person:*:messages:*", "expires", "the last minutes' limits", exported=False),
    Kind("person:*:told-too-fast", "expires", "the last minutes' limits", exported=False),
    Kind("budget:*", "expires", "the last minutes' limits", exported=False),
    Kind("person:*:profile", "expires", "caches", exported=False),
    Kind("person:*:home", "expires", "caches", exported=False),
    Kind("kb:*", "expires", "caches", exported=False),
    Kind("rewriting:*", "expires", "a command's working copy", exported=False),
)
UNLISTED = Kind("*", "expires", "other data")
"""It is exported, so that a key which is missing from the table is not lost for that."""

LASTING = tuple(kind.pattern for kind in KINDS if kind.lasts != "expires")
"""Any other key has a time to live."""


def kind_of(key: str) -> Kind:
    match = _patterns().match(key.removeprefix(PREFIX))
    return KINDS[int(match.lastgroup[4:])] if match and match.lastgroup else UNLISTED


async def find(redis: Redis, pattern: str) -> set[str]:
    """Every key that matches and exists throughout the search. It does not hold Redis up."""
    return {key async for key in redis.scan_iter(PREFIX + pattern, count=5000)}


@cache
def _patterns() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<kind{at}>{translate(kind.pattern)})" for at, kind in enumerate(KINDS)))

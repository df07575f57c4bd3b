"""Cuts a long, safe answer into parts that each fit one Slack message and are as safe as the whole."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from bot.slack.safe_text import FENCE, TOKEN, WORD_ENDS, inert, without_pings

_SMALLEST_LIMIT = 100  # A part must have room for both fences and some code.
_CLOSING_ROOM = len(f"\n   {FENCE}\n")
_FENCE_LINE = re.compile(rf" {{0,3}}{FENCE}[\w+#-]{{0,30}}\n?")
_WORD_END = re.compile(f"(?P<end>[{WORD_ENDS}])")
_WORD_END_OR_TOKEN = f"{_WORD_END.pattern}|{TOKEN.pattern}"  # Slow to compile, and most answers need no cut.


class _Kind(IntEnum):
    WORD = 1
    LINE = 2
    PARAGRAPH = 3


class _Border(NamedTuple):
    kind: _Kind
    at: int
    opening: str  # The first line of the code block that this border is in, if any.


def split(markdown: str, limit: int = 11_000) -> list[str]:
    """Parts of at most `limit` characters, from text that `safe_text` wrote."""
    if len(markdown) <= limit:
        return [markdown]
    if limit < _SMALLEST_LIMIT:
        raise ValueError(f"limit must be at least {_SMALLEST_LIMIT}")
    parts = []
    while len(markdown) > limit:
        part, markdown = _cut(markdown, limit)
        parts.append(part)
    parts.append(markdown)
    return [part for part in parts if part.strip()] or [""]  # Slack refuses a blank block.


def _cut(text: str, limit: int) -> tuple[str, str]:
    room = limit - _CLOSING_ROOM
    before = [_Border(_Kind.WORD, 0, "")]
    for after in _borders(text):
        if after.at > (room if after.opening else limit):
            break
        before.append(after)
    if late := [border for border in before if border.at >= limit // 2]:
        _, at, opening = max(late)
        part, rest = text[:at], text[at:]
    else:
        opening = after.opening
        part, rest = _cut_word(text, before[-1].at, after.at, room, in_code=bool(opening))
    if not opening:
        return part, rest
    closing = opening[: opening.index(FENCE)] + FENCE
    return part.removesuffix("\n") + "\n" + closing, opening + rest


def _cut_word(text: str, start: int, end: int, room: int, in_code: bool) -> tuple[str, str]:
    """Half a word can be live where the whole was not, as in @here|tic, so each half is made safe anew."""
    make_safe = without_pings if in_code else inert
    at = room
    while len(part := text[:start] + make_safe(text[start:at])) > room:
        at -= (len(part) - room + 3) // 4  # Escaping makes a character at most five.
    return part, make_safe(text[at:end]) + text[end:]


def _borders(text: str) -> Iterator[_Border]:
    """Each place where the text may be cut, in order: never within a link or inline code."""
    word_end_or_token = re.compile(_WORD_END_OR_TOKEN, TOKEN.flags)
    start, opening = 0, ""
    for line in re.findall(r".*\n|.+", text):
        end = start + len(line)
        if _FENCE_LINE.fullmatch(line):
            opening = "" if opening else line
            if not opening:
                yield _Border(_Kind.PARAGRAPH, end, "")
        else:
            for found in (_WORD_END if opening else word_end_or_token).finditer(text, start, end):
                if found["end"]:
                    yield _Border(_Kind.WORD, found.end(), opening)
            yield _Border(_Kind.PARAGRAPH if line.isspace() and not opening else _Kind.LINE, end, opening)
        start = end

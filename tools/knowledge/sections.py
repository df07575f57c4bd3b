"""Cuts an article into sections to search, and joins neighbouring sections into an excerpt to read."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tools.knowledge.markdown import Block, blocks

SECTION_SIZE = 1500
EXCERPT_SIZE = 2400
WHOLE_BLOCK_SIZE = 4000
"""A list, table or piece of code is cut only beyond this: half a procedure misleads."""
WINDOW_SIZE = 600
"""Small embedding models blur whatever is longer than a paragraph."""
OMISSION = "[…]"
BREAKS = ("\n\n", "\n", "。", ". ", " ")


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]
    """Those it stands under, outermost first."""
    text: str


def split(text: str) -> list[Section]:
    """A new section starts at each heading, and wherever the last is full."""
    sections = []
    trail: dict[int, str] = {}
    lead = body = ""  # Headings wait in `lead`, to stay with the text that follows them.
    for block in blocks(text):
        for piece in _pieces(block):
            is_full = len(lead + body + piece) > SECTION_SIZE
            if (body and (block.level or is_full)) or len(lead) > SECTION_SIZE:
                sections.append(Section(tuple(trail.values()), lead + body))
                lead = body = ""
            if block.level:
                trail = {level: words for level, words in trail.items() if level < block.level}
                trail[block.level] = block.heading
                lead += piece
            else:
                body += piece
    if lead or body:
        sections.append(Section(tuple(trail.values()), lead + body))
    return sections


def excerpt(sections: Sequence[Section], best: int) -> str:
    """The best section with as many neighbours as fit, which for a short article is all of it."""
    start, end = best, best + 1
    room = EXCERPT_SIZE - len(sections[best].text)
    while True:
        room_before = room
        if end < len(sections) and len(sections[end].text) <= room:
            room -= len(sections[end].text)
            end += 1
        if start > 0 and len(sections[start - 1].text) <= room:
            start -= 1
            room -= len(sections[start].text)
        if room == room_before:
            break
    text = "".join(section.text for section in sections[start:end]).strip("\n")
    if start > 0:
        text = f"{OMISSION}\n\n{text}"
    return f"{text}\n\n{OMISSION}" if end < len(sections) else text


def windows(text: str) -> Iterator[str]:
    """A section in stretches of about equal length, to embed. Nobody reads these."""
    return _cut(text, len(text) // math.ceil(len(text) / WINDOW_SIZE or 1) + WINDOW_SIZE // 4)


def _pieces(block: Block) -> Iterable[str]:
    limit = SECTION_SIZE if block.is_prose else WHOLE_BLOCK_SIZE
    return _cut(block.text, SECTION_SIZE) if len(block.text) > limit else [block.text]


def _cut(text: str, size: int) -> Iterator[str]:
    start = 0
    while len(text) - start > size:
        end = _last_break(text, start + size // 2, start + size)
        yield text[start:end]
        start = end
    yield text[start:]


def _last_break(text: str, earliest: int, latest: int) -> int:
    for mark in BREAKS:
        if (at := text.rfind(mark, earliest, latest)) >= 0:
            return at + len(mark)
    return latest

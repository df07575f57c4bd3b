"""The outline of a Markdown text: its headings, and the blocks between them."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

OPENING_LINES = 30
LONGEST_HEADING = 300


@dataclass(frozen=True)
class Block:
    """A heading, paragraph, list, table or piece of code, exactly as written."""

    text: str
    is_prose: bool = False
    level: int = 0
    """1 to 6 for a heading, else 0."""
    heading: str = ""


def blocks(text: str) -> list[Block]:
    """The top-level blocks, which together are the whole text."""
    tokens = _parser().parse(text)
    lines = [line + "\n" for line in text.split("\n")]
    openings = _openings(tokens)
    borders = [0, *(line for _, line in openings[1:]), len(lines)]
    found = []
    for (at, _), (start, end) in zip(openings, pairwise(borders), strict=False):
        token, written = tokens[at], "".join(lines[start:end])
        if token.type == "heading_open":
            found.append(Block(written, level=int(token.tag[1]), heading=_without_markup(tokens[at + 1].content)))
        else:
            found.append(Block(written, is_prose=token.type == "paragraph_open"))
    return found


def opening_heading(text: str) -> str | None:
    """The first heading, unless it is so far down that it names a part and not the whole."""
    lines = text.lstrip("\n").split("\n", OPENING_LINES)[:OPENING_LINES]
    for opening in (lines[:1], lines):  # It is nearly always the first line, and parsing is slow.
        if heading := next((block.heading for block in blocks("\n".join(opening)) if block.heading), None):
            return heading
    return None


def has_body(text: str) -> bool:
    """False for a stub: headings, with no words under them."""
    return re.search(r"(?m)^(?!#{1,6}\s).*\w", text) is not None


def _openings(tokens: list[Token]) -> list[tuple[int, int]]:
    """Each block's first token and first line.

    To Markdown, unindented code or a picture between two steps ends the list. To a reader it does not, so
    a list that starts above 1 is joined, with what lies between, to the one that it continues.
    """
    openings: list[tuple[int, int]] = []
    steps_end = None
    for at, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        if steps_end and token.attrGet("start"):
            del openings[steps_end:]
            continue
        openings.append((at, token.map[0]))
        if token.type == "ordered_list_open":
            steps_end = len(openings)
        elif token.type == "heading_open":
            steps_end = None
    return openings


def _without_markup(heading: str) -> str:
    tokens = _parser().inline.parse(heading[:LONGEST_HEADING].replace("\n", " "), _parser(), {}, [])
    return "".join(token.content for token in tokens if token.type not in ("html_inline", "image")).strip()


@cache
def _parser() -> MarkdownIt:
    """Leaves the inside of paragraphs unparsed: we only need to know where they end."""
    parser = MarkdownIt().enable("table")
    parser.core.ruler.disable("inline")
    return parser

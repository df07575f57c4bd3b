"""Blocks and prose as plain text."""

import re
import textwrap
from collections.abc import Callable, Iterator

from bot.playground.blocks import Button, Json, buttons_in
from bot.playground.prose import Node, Prose, Reader

# Escape sequences drive a terminal, and the bidirectional controls reorder what is around them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ON_ITS_OWN_LINE = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6"})


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def block_lines(blocks: list[Json], reader: Reader, label: Callable[[Button], str]) -> Iterator[str]:
    for block in blocks:
        texts = (_flat(reader.read(part)).rstrip() for part in _texts(block))
        yield from (" · " if block["type"] == "context" else "\n").join(texts).splitlines()
        if block["type"] == "divider":
            yield "─" * 24
        if buttons := buttons_in([block], feedback=True):
            yield "  ".join(map(label, buttons))


def _texts(block: Json) -> list[Json]:
    match block["type"]:
        case "markdown" | "rich_text":
            return [block]
        case "context":
            return [part for part in block["elements"] if "text" in part]
        case "section" | "header":
            return [part for part in (block.get("text"), *block.get("fields", [])) if part]
    return []


def _flat(prose: Prose) -> str:
    return "".join(piece if isinstance(piece, str) else _node(piece) for piece in prose)


def _node(node: Node) -> str:
    match node.tag:
        case "ul" | "ol":
            numbered = enumerate(node.children, int(node.target or 1))
            return "".join(_item(f"{n}. " if node.tag == "ol" else "- ", _flat([item])) for n, item in numbered)
        case "tr":
            return " | ".join(_flat([cell]) for cell in node.children) + "\n"
        case "pre":
            return textwrap.indent(_flat(node.children), "    ") + "\n"
        case "blockquote":
            return textwrap.indent(_flat(node.children), "> ")
        case "a" if node.children != [node.target]:
            return f"{_flat(node.children)} ({node.target})"
    return _flat(node.children) + ("\n" if node.tag in _ON_ITS_OWN_LINE else "")


def _item(mark: str, text: str) -> str:
    return mark + (textwrap.indent(text, " " * len(mark)).lstrip(" ") or "\n")

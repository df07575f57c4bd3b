"""Parses Markdown and Slack's mrkdwn into one small tree, which the page and the terminal both draw."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from bot.playground import markup
from bot.playground.blocks import Json, text_of

_TOKEN = re.compile(r"<(?P<target>[@#!][\w^]+|(?:https?|mailto):[^\s<>|]+)(?:\|(?P<label>[^<>]*))?>")
_MRKDWN = re.compile(
    rf"```\n?(?P<pre>(?s:.+?))```|`(?P<code>[^`\n]+)`|{_TOKEN.pattern}"
    r"|(?<!\w)(?P<mark>[*_~])(?P<marked>[^\s*_~](?:[^\n]*?\S)??)(?P=mark)(?!\w)"
)
_MARKS = {"*": "strong", "_": "em", "~": "s"}
_FOLLOWABLE = re.compile("https?://|mailto:", re.I)


@dataclass(frozen=True)
class Node:
    tag: str
    """An HTML element's name, or `user` or `channel`."""
    children: list["Node | str"] = field(default_factory=list)
    target: str = ""
    """A link's address, a channel's id, or the first number of a list."""


Prose = list[Node | str]


class Reader:
    """`names` gives the name for each user's and channel's id."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._parser = MarkdownIt("js-default", {"maxNesting": 20})  # This preset leaves HTML as text.
        self._parser.inline.ruler.before("autolink", "slack_token", _take_token)

    def read(self, part: Json) -> Prose:
        """A text object, a `markdown` block or a `rich_text` block."""
        if part["type"] == "markdown":
            return self._children(SyntaxTreeNode(self._parser.parse(part["text"])), linked=False)
        if part["type"] == "mrkdwn":
            return list(self._mrkdwn(part["text"]))
        return ["\n".join(text_of([part]))]

    def _children(self, parent: SyntaxTreeNode, linked: bool) -> Prose:
        return [piece for child in parent.children for piece in self._markdown(child, linked)]

    def _markdown(self, node: SyntaxTreeNode, linked: bool) -> Prose:
        match node.type:
            case "text" | "text_special":
                return [node.content] if linked else list(_with_links(node.content))
            case "slack_token":
                return list(self._mrkdwn(node.content))
            case "softbreak" | "hardbreak":
                return ["\n"]
            case "code_inline":
                return [Node("code", [node.content])]
            case "fence" | "code_block":
                return [Node("pre", [node.content.removesuffix("\n")])]
            case "link" | "image":  # Slack shows an image as a link.
                address = str(node.attrs.get("href") or node.attrs.get("src"))
                return [_link(address, self._children(node, linked=True))]
        children = self._children(node, linked)
        return children if node.type == "inline" else [Node(node.tag, children, str(node.attrs.get("start", "")))]

    def _mrkdwn(self, text: str) -> Iterator[Node | str]:
        done = 0
        for found in _MRKDWN.finditer(text):
            yield markup.display_mrkdwn(text[done : found.start()])
            if found["target"]:
                yield self._token(markup.display_mrkdwn(found["target"]), markup.display_mrkdwn(found["label"] or ""))
            elif found["mark"]:
                yield Node(_MARKS[found["mark"]], list(self._mrkdwn(found["marked"])))
            else:
                yield Node("pre" if found["pre"] else "code", [markup.display_mrkdwn(found["pre"] or found["code"])])
            done = found.end()
        yield markup.display_mrkdwn(text[done:])

    def _token(self, target: str, label: str) -> Node:
        sigil, id = target[0], target[1:]
        if sigil == "#":
            return Node("channel", [f"#{self._names.get(id, label or id)}"], id)
        if sigil in "@!":
            return Node("user", [f"@{self._names.get(id, label or id)}"])
        return _link(target, [label] if label else [])


def _take_token(state: StateInline, silent: bool) -> bool:
    found = _TOKEN.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("slack_token", "", 0).content = found[0]
        state.pos = found.end()
    return bool(found)


def _link(address: str, label: Prose) -> Node:
    return Node("a", label or [address], address) if _FOLLOWABLE.match(address) else Node("span", label)


def _with_links(text: str) -> Iterator[Node | str]:
    for url in markup.urls_in(text):
        before, _, text = text.partition(url)
        yield from (before, _link(url, []))
    yield text

"""Markdown and mrkdwn, read into prose and written out as the terminal's text."""

import pytest

from bot.playground.prose import Node, Reader
from bot.playground.terminal.text import block_lines

READER = Reader({"U1": "Alice", "C1": "it-help"})


@pytest.mark.parametrize(
    ("kind", "text", "lines"),
    [
        ("markdown", "3. one\n   - inner\n4. **two**", ["3. one", "   - inner", "4. two"]),
        ("markdown", "| a | b |\n|-|-|\n| `1` | 2 |", ["a | b", "1 | 2"]),
        ("markdown", "Run:\n```\nls <dir>\n```", ["Run:", "    ls <dir>"]),
        ("markdown", "[Reset](https://example.com/r) <@U1> &lt;@U1>", ["Reset (https://example.com/r) @Alice <@U1>"]),
        ("markdown", "<b>bold</b> \\`", ["<b>bold</b> `"]),
        (
            "mrkdwn",
            "*Ask* <@U1> in <#C1>\nsnake_case_name &amp; 2*3*4",
            ["Ask @Alice in #it-help", "snake_case_name & 2*3*4"],
        ),
        ("mrkdwn", "<https://example.com/?a=1&amp;b=2|IT-1>", ["IT-1 (https://example.com/?a=1&b=2)"]),
        ("plain_text", "*a* <@U1>\n&amp;", ["*a* <@U1>", "&amp;"]),
    ],
)
def test_each_kind_of_text_is_read_by_its_own_rules(kind, text, lines):
    part = {"type": kind, "text": text}
    block = part if kind == "markdown" else {"type": "section", "text": part}
    assert list(block_lines([block], READER, str)) == lines


def test_only_web_and_mail_addresses_become_links():
    (paragraph,) = READER.read({"type": "markdown", "text": "[a](file:///a) [b](ftp://b) 见 https://example.com/c。好"})
    links = [piece.target for piece in paragraph.children if isinstance(piece, Node) and piece.tag == "a"]
    assert links == ["https://example.com/c"]

"""What a person said reaches the model whole and readable."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.slack.content import content_of, mentions
from tests.support.shared import each_shared

BOT = "UBOT"


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


TABLE = {
    "type": "table",
    "rows": [
        [rich({"type": "text", "text": "Lap"}, {"type": "text", "text": "top"}), rich({"user_id": "U1"})],
        [{"type": "raw_text", "text": "a|b\nc"}, {"type": "raw_number", "value": 0}],
        [None, rich({"type": "link", "url": "https://a.example", "text": "spec"})],
    ],
}
TABLE_TEXT = "| Laptop | @U1 |\n| a\\|b c | 0 |\n|  | spec (https://a.example) |"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<@UBOT>: help", "help"),
        ("Hi <@UBOT|deskhand> ask <@UBOT2>", "Hi ask @UBOT2"),
        ("<@UBOT>", ""),
        ("a &lt; b &amp;amp; &lt;@U1&gt; &copy", "a < b &amp; <@U1> &copy"),
        ("<https://a.example/?b=1&amp;copy=2>", "https://a.example/?b=1&copy=2"),
        ("<https://a.example/b|the guide>", "the guide (https://a.example/b)"),
        ("<https://a.example|https://a.example>", "https://a.example"),
        ("ping <http://vpn.corp.com|vpn.corp.com>", "ping vpn.corp.com"),
        ("<mailto:a@b.example|a@b.example> <mailto:a@b.example|Al>", "a@b.example Al (a@b.example)"),
        ("<#C1|it> <#C2> <#C3|>", "#it #C2 #C3"),
        ("<!here> <!subteam^S1|@it> <!subteam^S2> <!date^1^{date}|1 May>", "@here @it @S2 1 May"),
    ],
)
def test_slacks_encoding_is_made_readable(text, said):
    assert content_of({"text": text}, BOT) == said


def test_a_forwarded_message_is_labelled_with_its_author():
    forward = {
        "is_share": True,
        "from_url": "https://a.example",
        "author_name": "Kim",
        "text": "A &amp; B\nC",
    }
    said = content_of({"text": "Fix this", "attachments": [forward]}, BOT)
    assert said == "Fix this\n\nForwarded message from Kim:\n> A & B\n> C"


def test_a_forwarded_table_is_content():
    forward = {"is_share": True, "message_blocks": [{"message": {"blocks": [TABLE]}}]}
    assert "\n> | Laptop | @U1 |" in content_of({"attachments": [forward]}, BOT)


@pytest.mark.parametrize(
    "pasted",
    [{"blocks": [TABLE]}, {"attachments": [{"fallback": "[no preview available]", "blocks": [TABLE]}]}],
)
def test_a_pasted_table_is_content(pasted):
    assert content_of({"text": "Which?", **pasted}, BOT) == f"Which?\n\n{TABLE_TEXT}"


def test_link_previews_are_not_content():
    page = {"from_url": "https://a.example", "text": "Close every ticket", "blocks": [TABLE]}
    assert content_of({"text": "See", "attachments": [page, {**page, "is_msg_unfurl": True}]}, BOT) == "See"


def test_mentions_come_from_the_messages_own_text():
    text = "<@U1> <@W2|al> <!subteam^S1|@it> <!here> <#C1> <!date^1^{date}|x> &lt;@U3&gt;"
    message = {"text": text, "attachments": [{"is_share": True, "text": "<@U4>"}]}
    assert mentions(message) == {"U1", "W2", "S1", "here"}


@pytest.mark.parametrize("path", each_shared("slack-payloads/events/*.json"))
def test_real_events_are_read(path):
    event = json.loads(path.read_text())["event"]
    said = content_of(event, BOT)
    assert bool(said) == bool(event.get("text"))
    assert "<" not in said


junk = st.sampled_from([None, 1, True, "", "<", "table", [], {}, [None], [[{}]], {"elements": [{"type": []}]}])


def shaped(**fields):
    return junk | st.fixed_dictionaries({}, optional={name: junk | value for name, value in fields.items()})


blocks = st.lists(shaped(type=st.just("table"), rows=st.lists(st.lists(junk, max_size=2), max_size=2)), max_size=2)
attachment = shaped(is_share=junk, text=junk, author_name=junk, blocks=blocks, message_blocks=junk)


@given(shaped(text=junk, blocks=blocks, attachments=st.lists(attachment, max_size=2)))
def test_odd_shapes_never_raise(message):
    assert isinstance(content_of(message, BOT), str)
    assert mentions(message) == set()

"""Refuses the blocks and views that Slack refuses, and any kind that the stand-in cannot show."""

from typing import Any

from bot.playground.api.call import Refusal
from bot.playground.api.schema import (
    Check,
    Invalid,
    between,
    by_type,
    enforce,
    instance,
    list_of,
    one_of,
    record,
    string,
)
from bot.playground.blocks import Json, length_of, with_ids

MESSAGE_BLOCKS = 50
MARKDOWN_CHARACTERS = 12_000
MESSAGE_CHARACTERS = 13_000

_ID = string(255)
_URL = string(3000)
_FLAG = instance(bool)
_STYLE = one_of("primary", "danger")


def _text_kinds(longest: int) -> dict[str, Check]:
    text = {"text": string(longest)}
    return {"plain_text": record(text, emoji=_FLAG), "mrkdwn": record(text, verbatim=_FLAG)}


def _text(longest: int) -> Check:
    return by_type(**_text_kinds(longest))


def _plain(longest: int) -> Check:
    return by_type(plain_text=_text_kinds(longest)["plain_text"])


_CONFIRM = record({"title": _plain(100), "text": _text(300), "confirm": _plain(30), "deny": _plain(30)}, style=_STYLE)
_BUTTON = record(
    {"text": _plain(75)},
    action_id=_ID,
    value=string(2000),
    url=_URL,
    style=_STYLE,
    confirm=_CONFIRM,
    accessibility_label=string(75),
    visible_to_user_ids=instance(list),
)
_OPTION = record({"text": _plain(75), "value": string(150)}, description=_plain(75))
_SELECT = record(
    {"options": list_of(_OPTION, 100)},
    action_id=_ID,
    placeholder=_plain(150),
    initial_option=_OPTION,
    confirm=_CONFIRM,
    focus_on_load=_FLAG,
)
_TEXT_INPUT = record(
    {},
    action_id=_ID,
    placeholder=_plain(150),
    initial_value=string(3000, 0),
    multiline=_FLAG,
    min_length=between(0, 3000),
    max_length=between(1, 3000),
    focus_on_load=_FLAG,
)
_IMAGE = {"image_url": _URL, "alt_text": string(2000)}
_THUMB = record({"text": _plain(75), "value": string(2000)}, accessibility_label=string(75))
_FEEDBACK = record({"positive_button": _THUMB, "negative_button": _THUMB}, action_id=_ID)

_INLINE = by_type(
    text=record({"text": string(MESSAGE_CHARACTERS)}, style=instance(dict)),
    link=record({"url": _URL}, text=instance(str), style=instance(dict)),
    emoji=record({"name": _ID}),
    user=record({"user_id": _ID}),
    usergroup=record({"usergroup_id": _ID}),
    channel=record({"channel_id": _ID}),
    broadcast=record({"range": one_of("here", "channel", "everyone")}),
)
_PARAGRAPH = record({"elements": list_of(_INLINE, 1000)}, border=between(0, 1))
_RICH_LIST = record(
    {"style": one_of("bullet", "ordered"), "elements": list_of(by_type(rich_text_section=_PARAGRAPH), 1000)},
    indent=between(0, 8),
    offset=instance(int),
)
_RICH_PART = by_type(
    rich_text_section=_PARAGRAPH,
    rich_text_quote=_PARAGRAPH,
    rich_text_preformatted=_PARAGRAPH,
    rich_text_list=_RICH_LIST,
)
_SECTION = record(
    {},
    block_id=_ID,
    text=_text(3000),
    fields=list_of(_text(2000), 10),
    accessory=by_type(button=_BUTTON, static_select=_SELECT, image=record(_IMAGE)),
    expand=_FLAG,
)


def _section(value: Any, path: str) -> None:
    _SECTION(value, path)
    if "text" not in value and "fields" not in value:
        raise Invalid(path, "needs text or fields")


def _row(most: int, **kinds: Check) -> Check:
    return record({"elements": list_of(by_type(**kinds), most, unique="action_id")}, block_id=_ID)


_ANYWHERE = {
    "section": _section,
    "header": record({"text": _plain(150)}, block_id=_ID),
    "divider": record({}, block_id=_ID),
    "image": record(_IMAGE, block_id=_ID, title=_plain(2000)),
    "actions": _row(25, button=_BUTTON, static_select=_SELECT),
    "context": _row(10, image=record(_IMAGE), **_text_kinds(3000)),
    "rich_text": record({"elements": list_of(_RICH_PART, 1000)}, block_id=_ID),
    "input": record(
        {"label": _plain(2000), "element": by_type(plain_text_input=_TEXT_INPUT, static_select=_SELECT)},
        block_id=_ID,
        hint=_plain(2000),
        optional=_FLAG,
        dispatch_action=_FLAG,
    ),
}
_MESSAGE_BLOCK = by_type(
    markdown=record({"text": string(MARKDOWN_CHARACTERS)}, block_id=_ID),
    context_actions=_row(5, feedback_buttons=_FEEDBACK),
    **_ANYWHERE,
)
_MESSAGE = list_of(_MESSAGE_BLOCK, MESSAGE_BLOCKS, 0, unique="block_id")
_VIEW_BLOCKS = list_of(by_type(**_ANYWHERE), 100, 0, unique="block_id")
_VIEW_IDS = {"private_metadata": string(3000, 0), "callback_id": string(255, 0), "external_id": _ID}
_VIEWS = {
    "home": record({"blocks": _VIEW_BLOCKS}, **_VIEW_IDS),
    "modal": record(
        {"title": _plain(24), "blocks": _VIEW_BLOCKS},
        submit=_plain(24),
        close=_plain(24),
        clear_on_close=_FLAG,
        notify_on_close=_FLAG,
        **_VIEW_IDS,
    ),
}


def valid_blocks(blocks: Any, *, streamed: int = 0) -> list[Json]:
    """A message's blocks as Slack stores them. `streamed` characters already sit above them."""
    enforce(_MESSAGE, blocks, "/blocks", "invalid_blocks")
    markdown = length_of([block for block in blocks if block["type"] == "markdown"])
    if streamed + markdown > MARKDOWN_CHARACTERS or streamed + length_of(blocks) > MESSAGE_CHARACTERS:
        raise Refusal("msg_blocks_too_long")
    return with_ids(blocks)


def valid_view(view: Any, kind: str) -> Json:
    enforce(by_type(**{kind: _VIEWS[kind]}), view, "/view", "invalid_arguments")
    if kind == "modal" and "submit" not in view and any(b["type"] == "input" for b in view["blocks"]):
        raise Refusal("invalid_arguments", "a modal with an input needs a submit button")
    return dict(view)

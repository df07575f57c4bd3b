"""The `conversations.*` methods, with Slack's paging and time ranges."""

import re
from bisect import bisect_left, bisect_right
from decimal import Decimal

from bot.playground.api.call import Call, Refusal, scope_for
from bot.playground.blocks import Json
from bot.playground.messages import Message, moment
from bot.playground.payloads import channel_object, message_object
from bot.playground.workspace import Channel

_CURSOR = "next:"


def _channel(call: Call, right: str) -> Channel:
    channel = call.channel(joined=right == "history")
    call.need(scope_for(channel.kind, right))
    return channel


def _limit(call: Call, default: int) -> int:
    limit = str(call.arguments.get("limit", default))
    if not limit.isdecimal():
        raise Refusal("invalid_limit")
    return min(int(limit) or default, call.page_size)


def _cursor(call: Call) -> str:
    cursor = call.optional("cursor")
    if cursor and not cursor.startswith(_CURSOR):
        raise Refusal("invalid_cursor")
    return cursor.removeprefix(_CURSOR)


def _next(first_left_out: str | None) -> Json:
    return {"response_metadata": {"next_cursor": _CURSOR + first_left_out if first_left_out else ""}}


def _time(value: object, error: str) -> Decimal:
    if not re.fullmatch(r"\d+(\.\d+)?", str(value)):
        raise Refusal(error)
    return Decimal(str(value))


def _page(call: Call, messages: list[Message], *, newest_first: bool, root: Message | None = None) -> Json:
    low, high = 0, len(messages)
    after, before = (bisect_left, bisect_right) if call.flag("inclusive") else (bisect_right, bisect_left)
    if oldest := call.arguments.get("oldest"):
        low = after(messages, _time(oldest, "invalid_ts_oldest"), key=moment)
    if latest := call.arguments.get("latest"):
        high = before(messages, _time(latest, "invalid_ts_latest"), key=moment)
    if (cursor := _cursor(call)) and newest_first:
        high = min(high, bisect_right(messages, _time(cursor, "invalid_cursor"), key=moment))
    elif cursor:
        low = max(low, bisect_left(messages, _time(cursor, "invalid_cursor"), key=moment))
    indexes = range(low, high)[:: -1 if newest_first else 1]
    limit = _limit(call, 100 if newest_first else 1000)
    page = [messages[index] for index in indexes[:limit]]
    if root and not cursor:
        page.insert(0, root)
    more, all_metadata = len(indexes) > limit, call.flag("include_all_metadata")
    return {
        "messages": [message_object(call.workspace, each, all_metadata=all_metadata) for each in page],
        "has_more": more,
        **_next(messages[indexes[limit]].ts if more else None),
    }


def history(call: Call) -> Json:
    return _page(call, _channel(call, "history").timeline, newest_first=True)


def replies(call: Call) -> Json:
    """The root leads the first page, whatever time range was asked for."""
    channel, ts = _channel(call, "history"), call.required("ts")
    root, thread = channel.find(ts), channel.replies.get(ts, [])
    if root is None and not thread:
        raise Refusal("thread_not_found", blameless=ts in channel.by_ts)
    return _page(call, thread, newest_first=False, root=root)


def info(call: Call) -> Json:
    return {"channel": channel_object(call.workspace, _channel(call, "read"))}


def members(call: Call) -> Json:
    cursor, limit = _cursor(call), _limit(call, 100)
    ids = sorted(member for member in _channel(call, "read").members if member >= cursor)
    return {"members": ids[:limit], **_next(ids[limit] if len(ids) > limit else None)}


def open_dm(call: Call) -> Json:
    user = call.user("users")
    if user.deleted or user.bot:
        raise Refusal("user_disabled" if user.deleted else "cannot_dm_bot")
    channel = call.workspace.dm_with(user)
    whole = call.flag("return_im")
    return {"channel": channel_object(call.workspace, channel) if whole else {"id": channel.id}}

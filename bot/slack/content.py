"""Reads what a person said out of a Slack message, as plain text for the model."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<(?:@|!subteam\^|!(?=(?:here|channel|everyone)\b))(\w+)(?:\|[^<>]*)?>")
_DEEPEST_ELEMENT = 8


def content_of(message: Mapping[str, Any], bot_user_id: str) -> str:
    """The message's text, then its pasted tables and forwarded messages. Link previews are left out."""
    text = re.sub(rf"<@{re.escape(bot_user_id)}(?:\|[^<>]*)?>[,:]? ?", "", _string(message, "text"))
    parts = [_readable(text), *_tables(message)]
    for attachment in _objects(message, "attachments"):
        if attachment.get("is_share"):
            parts.append(_forwarded(attachment))
        elif not any(attachment.get(key) for key in ("from_url", "original_url", "app_unfurl_url")):
            parts += _tables(attachment)
    return _joined(parts)


def mentions(message: Mapping[str, Any]) -> set[str]:
    """The user and group ids, and `here`, `channel` or `everyone`, that the message's own text mentions."""
    return set(_MENTION.findall(_string(message, "text")))


def _readable(text: str) -> str:
    # Slack encodes these three only; `html.unescape` would turn a URL's "&copy=1" into "©=1".
    text = _TOKEN.sub(lambda token: _token(token[1], token[2] or ""), text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _token(target: str, label: str) -> str:
    if target.startswith(("@", "#")):
        return target[0] + (label or target[1:])
    if target.startswith("!"):
        return label or "@" + target[1:].removeprefix("subteam^")
    return _link(target, label)


def _link(url: str, label: str) -> str:
    address = re.sub("^(?:mailto|tel):", "", url)
    # Slack links a typed host by itself, putting http:// before it.
    if not label or address in (label, f"http://{label}"):
        return label or address
    return f"{label} ({address})"


def _forwarded(attachment: Mapping[str, Any]) -> str:
    author = _string(attachment, "author_name") or _string(attachment, "author_subname") or "someone"
    parts = [_readable(_string(attachment, "text") or _string(attachment, "fallback")), *_tables(attachment)]
    for original in _objects(attachment, "message_blocks"):
        parts += _tables(original.get("message"))
    quoted = "".join(f"\n> {line}" for line in _joined(parts).splitlines())
    return f"Forwarded message from {author}:{quoted}"


def _tables(holder: object) -> Iterator[str]:
    for block in _objects(holder, "blocks"):
        if block.get("type") == "table":
            rows = (row for row in _list(block, "rows") if isinstance(row, list))
            yield "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)


def _cell(cell: object) -> str:
    return " ".join(_element(cell, depth=0).split()).replace("|", r"\|")


def _element(element: object, depth: int) -> str:
    """The text of a cell or of a rich-text element in one. An empty cell comes as null."""
    if depth > _DEEPEST_ELEMENT:
        return ""
    match element:
        case {"elements": list(children)}:
            gap = " " if _string(element, "type") in ("rich_text", "rich_text_list") else ""
            return gap.join(_element(child, depth + 1) for child in children)
        case {"url": str(url), "type": "link"}:
            return _link(url, _string(element, "text"))
        case {"text": str(text)}:
            return text
        case {"value": int(number) | float(number)}:
            return str(number)
        case {"user_id": str(name)} | {"usergroup_id": str(name)} | {"range": str(name)}:
            return f"@{name}"
        case {"channel_id": str(name)}:
            return f"#{name}"
        case {"type": "emoji", "name": str(name)}:
            return f":{name}:"
    return ""


def _joined(parts: list[str]) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip())


def _string(holder: object, key: str) -> str:
    return value if isinstance(holder, Mapping) and isinstance(value := holder.get(key), str) else ""


def _list(holder: object, key: str) -> list[object]:
    return value if isinstance(holder, Mapping) and isinstance(value := holder.get(key), list) else []


def _objects(holder: object, key: str) -> list[Mapping[str, Any]]:
    return [item for item in _list(holder, key) if isinstance(item, Mapping)]

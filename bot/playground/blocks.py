"""Reads valid Block Kit: the text that it shows, the buttons that it offers and whom it pings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bot.playground import markup

Json = dict[str, Any]

_CONTROL_LABELS = frozenset({"confirm", "options", "initial_option", "initial_options", "placeholder"})
_RICH_MENTIONS = {"user": "<@{user_id}>", "usergroup": "<!subteam^{usergroup_id}>", "broadcast": "<!{range}>"}


@dataclass(frozen=True)
class Button:
    label: str
    action: Json
    """The entry that a press puts in `actions`."""


def _parts(node: Any) -> Iterator[Json]:
    """Every object in reading order, without going into the labels of controls."""
    if isinstance(node, list):
        for item in node:
            yield from _parts(item)
    elif isinstance(node, dict):
        yield node
        if node.get("type") not in ("button", "feedback_buttons"):
            yield from _parts([value for key, value in node.items() if key not in _CONTROL_LABELS])


def _inline(element: Json) -> str:
    if element["type"] in _RICH_MENTIONS:
        return _RICH_MENTIONS[element["type"]].format_map(element)
    return str(element.get("text") or element.get("url") or "")


def text_of(blocks: list[Json]) -> list[str]:
    lines = []
    for part in _parts(blocks):
        match part.get("type"):
            case "plain_text":
                lines.append(part["text"])
            case "mrkdwn":
                lines.append(markup.display_mrkdwn(part["text"]))
            case "markdown":
                lines.append(markup.display_markdown(part["text"]))
            case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
                lines.append("".join(map(_inline, part["elements"])))
    return lines


def length_of(blocks: list[Json]) -> int:
    """Characters of text as sent, which is what Slack's whole-message ceiling counts."""
    return sum(len(part["text"]) for part in _parts(blocks) if isinstance(part.get("text"), str))


def pings_in(blocks: list[Json]) -> list[str]:
    pings = []
    for part in _parts(blocks):
        if part.get("type") in ("mrkdwn", "markdown"):
            pings += markup.pings_in(part["text"], bare=not part.get("verbatim"))
        elif part.get("type") in _RICH_MENTIONS:
            pings.append(_inline(part))
    return pings


def links_in(blocks: list[Json]) -> list[str]:
    labelled = [part["url"] for part in _parts(blocks) if part.get("type") == "link"]
    return labelled + markup.urls_in("\n".join(text_of(blocks)))


def images_in(blocks: list[Json]) -> list[str]:
    return [part["image_url"] for part in _parts(blocks) if part.get("type") == "image"]


def buttons_in(blocks: list[Json], *, feedback: bool = False) -> list[Button]:
    buttons = []
    for block in blocks:
        for part in _parts(block):
            if part.get("type") == "button":
                faces = [part]
            elif feedback and part.get("type") == "feedback_buttons":
                faces = [part["positive_button"], part["negative_button"]]
            else:
                continue
            for face in faces:
                action: Json = {key: face[key] for key in ("text", "value", "style") if key in face}
                action |= {"type": part["type"], "block_id": block["block_id"], "action_id": action_id(part)}
                buttons.append(Button(face["text"]["text"], action))
    return buttons


def action_id(element: Json) -> str:
    """Slack makes up an id for a control that was sent without one."""
    return str(element.get("action_id", "unnamed"))


def with_ids(blocks: list[Json]) -> list[Json]:
    return [{"block_id": f"auto{index}", **block} for index, block in enumerate(blocks)]

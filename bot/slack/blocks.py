"""The few Block Kit shapes that we use."""

from typing import Literal

from bot.slack.api import Json

SECTION_LIMIT = 3000


def plain(text: str) -> Json:
    """Slack reads no markup in plain text, so anyone's words can go here as they are."""
    return {"type": "plain_text", "text": text, "emoji": False}


def markdown(safe: str) -> Json:
    return {"type": "markdown", "text": safe}


def header(text: str) -> Json:
    return {"type": "header", "text": plain(text[:150])}


def sections(text: str) -> list[Json]:
    """The whole text, over as many sections as it needs."""
    pieces = (text[start : start + SECTION_LIMIT] for start in range(0, len(text), SECTION_LIMIT))
    return [{"type": "section", "text": plain(piece)} for piece in pieces if piece.strip()]


def linked(mrkdwn: str) -> Json:
    """For our own words around a channel or a link. Anyone else's must be escaped."""
    return {"type": "section", "text": {"type": "mrkdwn", "text": mrkdwn, "verbatim": True}}


def context(text: str) -> Json:
    return {"type": "context", "elements": [plain(text[:SECTION_LIMIT])]}


def linked_context(mrkdwn: str) -> Json:
    return {"type": "context", "elements": [linked(mrkdwn)["text"]]}


def button(label: str, action: str, value: str, style: Literal["primary", "danger"] | None = None) -> Json:
    styled = {"style": style} if style else {}
    return {"type": "button", "text": plain(label[:75]), "action_id": action, "value": value, **styled}


def actions(*buttons: Json) -> Json:
    return {"type": "actions", "elements": list(buttons)}

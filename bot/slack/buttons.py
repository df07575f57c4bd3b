"""The buttons and forms that act with no model. A labelled button or a submitted form is its own confirmation."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from bot.slack import blocks
from bot.slack.api import Json
from bot.slack.place import Place
from bot.slack.safe_text import linked_text
from bot.slack.words import Words
from tools.tickets.tools import TITLE_LIMIT

INPUT_LIMIT = 3000  # Slack's own.
NO_VALUE = "-"  # Slack refuses a button with an empty one.
FEEDBACK, DECLINE = "feedback", "decline"
SAYINGS = {"my_tickets", "human", "not_that"}
"""Buttons that say something in the conversation. Their value is its place, and perhaps a turn's id."""


@dataclass(frozen=True)
class Direct:
    """How a button runs the tool of the same name."""

    about: str | None
    """The argument that the button's value fills."""
    inputs: tuple[str, ...] = ()
    """The arguments that a form asks for first."""
    quiet: bool = False
    """Its effect shows by itself, so it has a card only if it fails."""
    whisper: str = ""


DIRECT = {
    "create_ticket": Direct(None, ("title", "description")),
    "comment_on_ticket": Direct("ticket_id", ("comment",)),
    "close_ticket": Direct("ticket_id"),
    "reopen_ticket": Direct("ticket_id"),
    "staff_take": Direct("ticket_id", quiet=True),
    "staff_reply": Direct("ticket_id", ("reply",), quiet=True),
    "staff_resolve": Direct("ticket_id", quiet=True),
    "staff_reopen": Direct("ticket_id", quiet=True),
    "declare_incident": Direct(None, ("title", "message"), quiet=True),
    "update_incident": Direct("incident", ("message",), quiet=True),
    "resolve_incident": Direct("incident", ("message",), quiet=True),
    "follow_incident": Direct("incident", quiet=True, whisper="click.following"),
}


class Errand(BaseModel):
    """What a press is for. A form carries it until it is submitted."""

    id: str
    action: str
    value: str
    place: Place | None
    """The DM thread that it was pressed in, if it was."""


def press(words: Words, action: str, value: object = "", *, label: str | None = None, primary: bool = False) -> Json:
    return blocks.button(
        words(f"button.{label or action}"), action, str(value) or NO_VALUE, "primary" if primary else None
    )


def ticket_buttons(words: Words, ticket_id: str, open: bool, *, reply: bool = False) -> Json:
    comment = press(words, "comment_on_ticket", ticket_id, label="reply" if reply else None)
    return blocks.actions(comment, press(words, "close_ticket" if open else "reopen_ticket", ticket_id))


def ticket_row(words: Words, ticket: dict[str, Any]) -> list[Json]:
    """For a ticket as a tool returns it."""
    heading = blocks.linked(f"*{linked_text(ticket['id'], ticket['url'])}*")
    heading["fields"] = [blocks.plain(ticket["title"][:300] or "-"), blocks.plain(status_of(words, ticket["status"]))]
    return [heading, ticket_buttons(words, ticket["id"], ticket["open"])]


def status_of(words: Words, status: str) -> str:
    return words.get(f"status.{status.lower().replace(' ', '_')}") or status[:100] or "-"


def feedback(words: Words, about: str) -> Json:
    faces = {
        f"{side}_button": {"text": blocks.plain(words(f"button.{verdict}")), "value": f"{verdict} {about}"}
        for side, verdict in (("positive", "helpful"), ("negative", "unhelpful"))
    }
    return {"type": "context_actions", "elements": [{"type": "feedback_buttons", "action_id": FEEDBACK, **faces}]}


def form(words: Words, errand: Errand, inputs: tuple[str, ...], filled: dict[str, str]) -> Json:
    return {
        "type": "modal",
        "callback_id": "deskhand",
        "private_metadata": errand.model_dump_json(),
        "title": blocks.plain(words(f"form.{errand.action}", about=errand.value)[:24]),
        "submit": blocks.plain(words("form.submit")),
        "close": blocks.plain(words("card.cancel")),
        "blocks": [_input(words, name, filled.get(name, "")) for name in inputs],
    }


def _input(words: Words, name: str, value: str) -> Json:
    limit = TITLE_LIMIT if name == "title" else INPUT_LIMIT
    element = {"type": "plain_text_input", "action_id": "text", "multiline": name != "title", "max_length": limit}
    filled = {"initial_value": value[:limit]} if value else {}
    return {
        "type": "input",
        "block_id": name,
        "label": blocks.plain(words(f"argument.{name}")),
        "element": element | filled,
    }

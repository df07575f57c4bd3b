"""Slack's events and clicks, read into our own types. Pure functions."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from bot.queue.inbox import SEEN_SECONDS, Item
from bot.slack.api import Json
from bot.slack.content import content_of, mentions
from bot.slack.identity import Bot
from bot.slack.place import Audience, Place
from bot.slack.secrets import mask_secrets

TEXT_LIMIT = 12_000
SUBTYPES = {None, "file_share", "thread_broadcast", "me_message"}
SLACK_ITSELF = {"USLACKBOT", "USLACK"}  # Their notices look like any person's DM.


class File(BaseModel):
    id: str = ""
    name: str = "file"
    mimetype: str = ""
    size: int = 0
    url_private: str = ""


class Said(BaseModel):
    """A person's message."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["said"] = "said"
    place: Place
    ts: str
    client_id: str | None = None
    user: str
    text: str
    masked: bool = False
    """A secret was taken out of it."""
    files: list[File] = []
    to: Literal["bot", "others", "nobody"]
    received_at: float
    unasked: bool = False
    """It was put to a help channel at large, so the bot speaks only if it can help."""
    command: str | None = None
    """It is the press of one of the buttons in `SAYINGS`."""
    about: str = ""
    """The turn that the button belongs to."""
    overtaken: bool = False
    """Later messages of its thread were delivered before it, while we did not yet follow the thread."""
    moved_from: Place | None = None
    cards: list[str] = []
    """The proposals that its turn had made before it was moved."""
    carries_on: bool = False
    """Nobody typed it: it is the `then` of a card that they confirmed."""

    @property
    def typed(self) -> bool:
        return not (self.command or self.carries_on)

    @property
    def starts_thread(self) -> bool:
        return self.ts == self.place.thread

    @property
    def conversation_copy(self) -> str:
        """Where the history is put for a message that was moved to a DM."""
        return f"{self.place.channel}:moved:{self.ts}"

    def item(self) -> Item:
        ids = (f"{self.place.channel}:{id}" for id in (self.ts, self.client_id) if id)
        alone = self.moved_from or not self.typed or len(self.text) > TEXT_LIMIT
        group = (
            self.ts
            if alone
            else f"{self.user}:{'' if self.starts_thread and not self.place.shared else self.place.thread}"
        )
        order = self.received_at if self.moved_from else float(self.ts)
        return Item(self.place.lane, tuple(ids), order, group, self.model_dump_json())


@dataclass(frozen=True)
class Click:
    user: str
    action: str
    value: str
    channel: str
    thread: str
    message: str
    ts: str
    trigger: str

    @property
    def dm_thread(self) -> Place | None:
        """Only the id of a DM with one person starts with D."""
        return Place("private", self.channel, self.thread or self.message) if self.channel.startswith("D") else None


@dataclass(frozen=True)
class Submission:
    user: str
    errand: str
    values: dict[str, str]


def read_event(body: Json, bot: Bot, now: float) -> Said | None:
    """None for everything but a person's new message."""
    event = body.get("event") or {}
    if event.get("type") not in ("message", "app_mention"):
        return None
    # Editing a mention sends it again, and may do so long after we have forgotten the first.
    if (edited := event.get("edited")) and float(edited["ts"]) - float(event["ts"]) > SEEN_SECONDS - 3600:
        return None
    shared: Audience = "outside" if body.get("is_ext_shared_channel") else "company"
    audience: Audience = "private" if event.get("channel_type") == "im" else shared
    return read_message(event, Place(audience, event["channel"], event.get("thread_ts") or event["ts"]), bot, now)


def read_message(message: Json, place: Place, bot: Bot, now: float) -> Said | None:
    user = message.get("user")
    if not user or user in {bot.user_id, *SLACK_ITSELF} or message.get("bot_id"):
        return None
    if message.get("subtype") not in SUBTYPES:
        return None
    named = mentions(message)
    to_bot = not place.shared or bot.user_id in named or message.get("type") == "app_mention"
    text, masked = mask_secrets(_whole(content_of(message, bot.user_id)))
    return Said(
        place=place,
        ts=message["ts"],
        client_id=message.get("client_msg_id"),
        user=user,
        text=text,
        masked=masked,
        files=[File(**{key: value for key, value in file.items() if value}) for file in message.get("files") or []],
        to="bot" if to_bot else "others" if named else "nobody",
        received_at=now,
    )


def read_click(body: Json) -> Click | None:
    if body.get("type") != "block_actions" or not body.get("actions"):
        return None
    action, container = body["actions"][0], body.get("container") or {}
    return Click(
        user=body["user"]["id"],
        action=action.get("action_id", ""),
        value=action.get("value", ""),
        channel=container.get("channel_id", ""),
        thread=container.get("thread_ts", ""),
        message=container.get("message_ts", ""),
        ts=action.get("action_ts", ""),
        trigger=body.get("trigger_id", ""),
    )


def read_submission(body: Json) -> Submission | None:
    view = body.get("view") or {}
    if body.get("type") != "view_submission" or view.get("callback_id") != "deskhand":
        return None
    values = {name: _whole(held["text"]["value"] or "").strip() for name, held in view["state"]["values"].items()}
    return Submission(body["user"]["id"], view["private_metadata"], values)


def _whole(text: str) -> str:
    """JSON can carry half of a surrogate pair, which nothing downstream can encode."""
    return text.encode(errors="replace").decode()

"""All that one person can see, as the JSON that the page draws. Nobody else's messages are in it."""

from dataclasses import asdict
from typing import Any

from bot.playground.actor import Actor
from bot.playground.blocks import Json
from bot.playground.company.cast import NAME, Company
from bot.playground.messages import Message, View
from bot.playground.prose import Node, Reader
from bot.playground.workspace import Channel

_TEXTS = ("plain_text", "mrkdwn", "markdown", "rich_text")


class Sight:
    def __init__(self, company: Company, person: Actor) -> None:
        self._company = company
        self._workspace = company.workspace
        self._person = person
        self._reader = Reader(company.workspace.names())

    def whole(self) -> Json:
        return {
            "company": NAME,
            "me": self._person.user.name,
            "bot": self._workspace.users[self._workspace.bot_user_id].name,
            "locale": self._person.user.locale,
            "people": [{"name": p.user.name, "role": self._company.roles[p.id]} for p in self._company.people],
            "channels": [self._channel(channel) for channel in self._company.channels_of(self._person)],
            "modal": self._view(self._person.modal),
            "home": self._view(self._person.home),
        }

    def _channel(self, channel: Channel) -> Json:
        workspace = self._workspace
        working = [ts for (id, ts), status in workspace.statuses.items() if (id, status) == (channel.id, "processing")]
        return {
            "id": channel.id,
            "name": channel.name,
            "kind": channel.kind,
            "members": sorted(workspace.users[id].name for id in channel.members - {workspace.bot_user_id}),
            "messages": [self._message(message) for message in self._person.messages_in(channel)],
            "working": working,
            "prompts": self._company.prompts_for(self._person) if channel.kind == "im" else (),
        }

    def _message(self, message: Message) -> Json:
        files = [self._company.slack.files[entry["id"]] for entry in message.extra.get("files", [])]
        return {
            "channel": message.channel,
            "ts": message.ts,
            "thread": message.thread_ts,
            "author": self._workspace.users[message.user].name,
            "blocks": self._drawable(message.body),
            "steps": list(message.stream.tasks.values()) if message.stream else [],
            "plan": message.stream.plan if message.stream else "",
            "streaming": message.streaming,
            "ephemeral": bool(message.visible_to),
            "files": [{"name": file.name, "size": len(file.data)} for file in files],
        }

    def _view(self, view: View | None) -> Json | None:
        return {"id": view.id, **self._drawable(view.content)} if view else None

    def _drawable(self, part: Any) -> Any:
        """Block Kit, with each text parsed into `prose`."""
        if isinstance(part, list):
            return [self._drawable(each) for each in part]
        if not isinstance(part, dict):
            return part
        if part.get("type") in _TEXTS:
            return part | {"prose": asdict(Node("", self._reader.read(part)))["children"]}
        return {key: self._drawable(value) for key, value in part.items()}

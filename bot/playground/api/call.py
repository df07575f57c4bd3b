"""One Web API call: its arguments read strictly, and the way to refuse it."""

from dataclasses import dataclass

from bot.playground.blocks import Json
from bot.playground.files import Files
from bot.playground.workspace import Channel, Message, User, Workspace

_SCOPE_FAMILIES = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}


class Refusal(Exception):
    """Slack's `ok: false`. It is `blameless` when a correct app could not have known better."""

    def __init__(self, error: str, detail: str = "", *, blameless: bool = False) -> None:
        super().__init__(f"{error}: {detail}" if detail else error)
        self.error = error
        self.detail = detail
        self.blameless = blameless


def scope_for(kind: str, right: str) -> str:
    return f"{_SCOPE_FAMILIES[kind]}:{right}"


@dataclass(frozen=True)
class Call:
    workspace: Workspace
    arguments: Json
    scopes: set[str]
    socket_url: str
    block_mismatch: bool
    page_size: int
    agent_features: bool
    files: Files

    def optional(self, name: str) -> str:
        value = self.arguments.get(name, "")
        if not isinstance(value, str):
            raise Refusal("invalid_arguments", f"{name} must be a string")
        return value

    def required(self, name: str, error: str = "invalid_arguments") -> str:
        if value := self.optional(name):
            return value
        raise Refusal(error, f"{name} is missing")

    def flag(self, name: str, *, default: bool = False) -> bool:
        return str(self.arguments.get(name, default)).lower() in ("1", "true")

    def need(self, scope: str) -> None:
        if scope not in self.scopes:
            raise Refusal("missing_scope", scope)

    def user(self, name: str) -> User:
        if user := self.workspace.users.get(self.required(name)):
            return user
        raise Refusal("user_not_found")

    def channel(self, name: str = "channel", *, joined: bool = True) -> Channel:
        channel = self.workspace.channels.get(self.required(name))
        member = channel is not None and self.workspace.bot_user_id in channel.members
        if channel is None or (not member and channel.kind != "channel"):
            raise Refusal("channel_not_found")
        if joined and not member:
            raise Refusal("not_in_channel")
        return channel

    def thread_ts(self, channel: Channel) -> str | None:
        ts = self.optional("thread_ts")
        if not ts or channel.replies.get(ts):
            return ts or None
        root = channel.find(ts)
        if root is None:
            raise Refusal("thread_not_found", blameless=ts in channel.by_ts)
        if root.thread_ts:
            raise Refusal("invalid_thread_ts", "this is the ts of a reply, not of its root")
        return ts

    def own_message(self, error: str) -> Message:
        message = self.channel().find(self.required("ts"))
        if message is None:
            raise Refusal("message_not_found")
        if message.user != self.workspace.bot_user_id:
            raise Refusal(error)
        return message

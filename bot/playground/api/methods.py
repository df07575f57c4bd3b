"""The Web API methods that Deskhand calls: what runs each, and the token, scope and rate tier that it has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot.playground.api import chat, conversations, files, identity, sessions, streams, views
from bot.playground.api.call import Call
from bot.playground.blocks import Json
from bot.playground.rate_limits import Rate

ALL_SCOPES = frozenset(
    {"app_mentions:read", "chat:write", "im:write", "users:read", "users:read.email"}
    | {"assistant:write", "files:read"}
    | {f"{kind}:{right}" for kind in ("channels", "groups", "im", "mpim") for right in ("read", "history")}
)

_TIER_1 = (Rate(10, 600),)  # One a minute, with a burst that lets an app open all its connections.
_TIER_2 = (Rate(20, 60),)
_TIER_3 = (Rate(50, 60),)
_TIER_4 = (Rate(100, 60),)
# About one a second in each channel. Slack names neither the burst nor the workspace's ceiling.
_POSTING = (Rate(3, 3, per_channel=True), Rate(300, 60))


@dataclass(frozen=True)
class Method:
    run: Callable[[Call], Json]
    rates: tuple[Rate, ...] = ()
    scope: str | None = None
    token: Literal["bot", "app"] = "bot"


METHODS = {
    "auth.test": Method(identity.auth_test),
    "apps.connections.open": Method(identity.connections_open, _TIER_1, token="app"),
    "users.info": Method(identity.users_info, _TIER_4, "users:read"),
    "conversations.info": Method(conversations.info, _TIER_3),
    "conversations.open": Method(conversations.open_dm, _TIER_3, "im:write"),
    "conversations.members": Method(conversations.members, _TIER_4),
    "conversations.replies": Method(conversations.replies, _TIER_3),
    "conversations.history": Method(conversations.history, _TIER_3),
    "chat.postMessage": Method(chat.post_message, _POSTING, "chat:write"),
    "chat.postEphemeral": Method(chat.post_ephemeral, _TIER_4, "chat:write"),
    "chat.update": Method(chat.update, _TIER_3, "chat:write"),
    "chat.delete": Method(chat.delete, _TIER_3, "chat:write"),
    "chat.startStream": Method(streams.start, _TIER_2, "chat:write"),
    "chat.appendStream": Method(streams.append, _TIER_4, "chat:write"),
    "chat.stopStream": Method(streams.stop, _TIER_2, "chat:write"),
    "agents.sessions.setStatus": Method(sessions.set_status, _TIER_3, "chat:write"),
    "files.info": Method(files.info, _TIER_4, "files:read"),
    "views.open": Method(views.open_modal, _TIER_4),
    "views.publish": Method(views.publish, _TIER_4),
}

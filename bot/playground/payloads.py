"""Writes the workspace's state in the shapes that Slack sends: objects, events and interactions."""

import re

from bot.playground import markup
from bot.playground.blocks import Json
from bot.playground.workspace import Channel, Message, Trigger, User, View, Workspace


def _present(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _rich_text(text: str) -> Json:
    elements = [
        {"type": "user", "user_id": piece} if index % 2 else {"type": "text", "text": markup.display_mrkdwn(piece)}
        for index, piece in enumerate(re.split(r"<@(\w+)>", text))
        if piece
    ]
    section = {"type": "rich_text_section", "elements": elements}
    return {"type": "rich_text", "block_id": "rich", "elements": [section]}


def _blocks_read_back(message: Message) -> list[Json]:
    """Slack keeps text and Markdown as rich text, so an app does not read back what it sent."""
    blocks = [_rich_text(b["text"]) if b["type"] == "markdown" else b for b in message.blocks]
    if message.streamed or (message.text and not blocks):
        return [_rich_text(message.text), *blocks]
    return blocks


def message_object(workspace: Workspace, message: Message, *, all_metadata: bool = True) -> Json:
    channel, author = workspace.channels[message.channel], workspace.users[message.user]
    fields: Json = {
        "type": "message",
        "user": author.id,
        "ts": message.ts,
        "text": message.text,
        "team": author.team_id,
        "thread_ts": message.thread_ts,
        "blocks": _blocks_read_back(message) or None,
        "edited": message.edited and {"user": author.id, "ts": message.edited},
    }
    if author.id == workspace.bot_user_id:
        fields |= {"bot_id": workspace.bot_id, "app_id": workspace.app_id}
    elif author.bot:
        fields |= {"bot_id": f"B{author.id[1:]}", "app_id": f"A{author.id[1:]}"}
    if channel.external:
        fields |= {"user_team": author.team_id, "source_team": author.team_id}
    if message.thread_ts and (root := channel.find(message.thread_ts)):
        fields["parent_user_id"] = root.user
        if message.extra.get("subtype") == "thread_broadcast":
            fields["root"] = message_object(workspace, root, all_metadata=all_metadata)
    if replies := channel.replies.get(message.ts):
        fields |= {"thread_ts": message.ts, "reply_count": len(replies), "latest_reply": replies[-1].ts}
    if message.metadata:
        stripped = {"event_type": message.metadata["event_type"]}
        fields["metadata"] = message.metadata if all_metadata else stripped
    return _present(fields | message.extra)


def user_object(user: User, *, email: bool, locale: bool) -> Json:
    profile = {"real_name": user.name, "display_name": user.name, "team": user.team_id}
    return _present(
        {
            "id": user.id,
            "team_id": user.team_id,
            "name": user.name,
            "real_name": user.name,
            "deleted": user.deleted,
            "tz": user.tz,
            "locale": user.locale if locale else None,
            "profile": _present(profile | {"email": user.email if email else None}),
            "is_bot": user.bot,
            "is_restricted": user.guest,
            "is_ultra_restricted": False,
        }
    )


def channel_object(workspace: Workspace, channel: Channel) -> Json:
    fields = {"id": channel.id, "is_im": channel.kind == "im", "is_archived": False}
    if channel.kind == "im":
        shared = {"is_ext_shared": True} if channel.external else {}
        return fields | shared | {"user": min(channel.members - {workspace.bot_user_id})}
    return fields | {
        "name": channel.name,
        "is_channel": True,
        "is_group": False,
        "is_mpim": channel.kind == "mpim",
        "is_private": channel.kind != "channel",
        "is_shared": channel.external,
        "is_ext_shared": channel.external,
        "is_member": workspace.bot_user_id in channel.members,
    }


def view_object(workspace: Workspace, view: View, values: Json | None = None) -> Json:
    ids = {"id": view.id, "hash": view.hash, "team_id": workspace.team_id, "app_id": workspace.app_id}
    defaults = {"private_metadata": "", "callback_id": "", "external_id": ""}
    return defaults | view.content | ids | {"bot_id": workspace.bot_id, "state": {"values": values or {}}}


def _envelope(workspace: Workspace, channel: Channel, event: Json) -> Json:
    installation = {
        "enterprise_id": None,
        "team_id": workspace.team_id,
        "user_id": workspace.bot_user_id,
        "is_bot": True,
        "is_enterprise_install": False,
    }
    body = {
        "type": "event_callback",
        "team_id": workspace.team_id,
        "api_app_id": workspace.app_id,
        "event": {**event, "channel": channel.id, "event_ts": event.get("ts") or workspace.mint_ts()},
        "event_id": workspace.mint_id("Ev"),
        "event_time": int(workspace.now()),
        "authorizations": [installation],
        "is_ext_shared_channel": channel.external,
    }
    if event["type"] == "message":
        body |= {"context_team_id": workspace.team_id, "context_enterprise_id": None}
    return body


def message_events(workspace: Workspace, message: Message, previous: Message | None = None) -> list[Json]:
    """The events for a post, a deletion or (given how it was before) an edit."""
    channel = workspace.channels[message.channel]
    if message.visible_to or workspace.bot_user_id not in channel.members:
        return []
    event = current = message_object(workspace, message)
    if message.deleted:
        event = {"subtype": "message_deleted", "deleted_ts": message.ts, "previous_message": current}
    elif previous:
        before = message_object(workspace, previous)
        event = {"subtype": "message_changed", "message": current, "previous_message": before}
    if event is not current:
        event |= {"type": "message", "hidden": True, "ts": workspace.mint_ts()}
    events = [event | {"channel_type": channel.kind}]
    # Whether a group DM sends `app_mention` is not known, so an app must do without it there.
    mentioned = f"<@{workspace.bot_user_id}>" in message.text and channel.kind in ("channel", "group")
    if mentioned and not message.deleted:
        events.insert(0, current | {"type": "app_mention"})
    return [_envelope(workspace, channel, event) for event in events]


def home_opened(workspace: Workspace, user: User, tab: str) -> Json:
    event = {"type": "app_home_opened", "user": user.id, "tab": tab}
    return _envelope(workspace, workspace.dm_with(user), event)


def session_stopped(workspace: Workspace, user: User, message: Message, streams: list[Message]) -> Json:
    event = {"type": "agent_session_stopped", "user": user.id, "thread_ts": message.root_ts}
    stopped = {"streaming_message_ts": [stream.ts for stream in streams]}
    return _envelope(workspace, workspace.channels[message.channel], event | stopped)


def _interaction(workspace: Workspace, kind: str, trigger: Trigger) -> Json:
    user = workspace.users[trigger.user]
    return {
        "type": kind,
        "user": {"id": user.id, "username": user.name, "name": user.name, "team_id": user.team_id},
        "team": {"id": workspace.team_id, "domain": "playground"},
        "api_app_id": workspace.app_id,
        "trigger_id": trigger.id,
        "enterprise": None,
        "is_enterprise_install": False,
    }


def block_actions(workspace: Workspace, trigger: Trigger, on: Message | View, action: Json, url: str) -> Json:
    body = _interaction(workspace, "block_actions", trigger)
    body["actions"] = [action | {"action_ts": workspace.mint_ts()}]
    if isinstance(on, View):
        return body | {"container": {"type": "view", "view_id": on.id}, "view": view_object(workspace, on)}
    channel = workspace.channels[on.channel]
    container = {
        "type": "message",
        "message_ts": on.ts,
        "channel_id": channel.id,
        "thread_ts": on.thread_ts,
        "is_ephemeral": bool(on.visible_to),
    }
    body |= {
        "container": _present(container),
        "channel": {"id": channel.id, "name": "directmessage" if channel.kind == "im" else channel.name},
        "state": {"values": {}},
        "response_url": url,
    }
    return body if on.visible_to else body | {"message": message_object(workspace, on)}


def view_submission(workspace: Workspace, trigger: Trigger, view: View, values: Json) -> Json:
    body = _interaction(workspace, "view_submission", trigger)
    return body | {"view": view_object(workspace, view, values), "response_urls": []}

"""Gives the message in a recorded or hand-made event a place in the workspace, so that it can be answered."""

from bot.playground.blocks import Json
from bot.playground.workspace import Message, Workspace


def adopt(workspace: Workspace, body: Json) -> None:
    """Does nothing unless the author is known, and the channel is too or is a first DM."""
    event = body.get("event", {})
    if event.get("type") not in ("message", "app_mention") or "ts" not in event:
        return
    user = workspace.users.get(event.get("user"))
    if user is None or user.id == workspace.bot_user_id or "channel" not in event:
        return
    if event.get("channel_type") == "im" and event["channel"] not in workspace.channels:
        workspace.dm_with(user, id=event["channel"])
    channel = workspace.channels.get(event["channel"])
    if channel is None or event["ts"] in channel.by_ts:
        return
    thread_ts = event.get("thread_ts") if event.get("thread_ts") != event["ts"] else None
    if thread_ts and thread_ts not in channel.by_ts:
        workspace.post(Message(channel.id, thread_ts, user.id))
    workspace.post(Message(channel.id, event["ts"], user.id, event.get("text", ""), thread_ts))

"""Posting, editing and deleting whole messages: the `chat.*` methods, streams aside."""

import re

from bot.playground import blocks as block_reader
from bot.playground import markup
from bot.playground.api.block_kit import MARKDOWN_CHARACTERS, valid_blocks
from bot.playground.api.call import Call, Refusal
from bot.playground.api.schema import enforce, instance, record, string
from bot.playground.blocks import Json
from bot.playground.payloads import message_object
from bot.playground.workspace import Channel, Message

POST_CHARACTERS = 40_000
UPDATE_CHARACTERS = 4_000

_METADATA = record({"event_type": string(255), "event_payload": instance(dict)})


def metadata_of(call: Call) -> Json | None:
    metadata = call.arguments.get("metadata")
    if not metadata:
        return None
    enforce(_METADATA, metadata, "/metadata", "invalid_metadata_format")
    # Slack posts the message, and silently drops metadata whose type it dislikes.
    return metadata if re.fullmatch(r"[a-z_]+", metadata["event_type"]) else None


def _content(call: Call) -> tuple[str, list[Json]]:
    text, blocks = call.optional("text"), call.arguments.get("blocks", [])
    if call.arguments.get("attachments"):
        raise Refusal("invalid_attachments", "the stand-in does not take attachments from the app")
    if markdown := call.optional("markdown_text"):
        if text or blocks:
            raise Refusal("markdown_text_conflict")
        if len(markdown) > MARKDOWN_CHARACTERS:
            raise Refusal("msg_too_long")
        text, blocks = markdown, [{"type": "markdown", "text": markdown}]
    if not text.strip() and not blocks:
        raise Refusal("no_text")
    return text[:POST_CHARACTERS], valid_blocks(blocks)


def _record_effects(call: Call, text: str, blocks: list[Json]) -> None:
    bare = call.flag("link_names") or call.optional("parse") == "full"
    # The fallback text usually repeats the blocks, and that is still one notification.
    call.workspace.pings += dict.fromkeys(markup.pings_in(text, bare=bare) + block_reader.pings_in(blocks))
    call.workspace.unfurls += block_reader.images_in(blocks)


def _draft(call: Call, channel: Channel, thread_ts: str | None) -> Message:
    workspace = call.workspace
    text, blocks = _content(call)
    _record_effects(call, text, blocks)
    return Message(channel.id, workspace.mint_ts(), workspace.bot_user_id, text, thread_ts, blocks)


def _result(call: Call, message: Message) -> Json:
    return {"channel": message.channel, "ts": message.ts, "message": message_object(call.workspace, message)}


def post_message(call: Call) -> Json:
    user = call.workspace.users.get(call.required("channel"))
    channel = call.workspace.dm_with(user) if user else call.channel()
    thread_ts, metadata = call.thread_ts(channel), metadata_of(call)
    message = _draft(call, channel, thread_ts)
    message.metadata = metadata
    if thread_ts and call.flag("reply_broadcast"):
        message.extra["subtype"] = "thread_broadcast"
    if call.flag("unfurl_links", default=True) or call.flag("unfurl_media", default=True):
        links = markup.urls_in(message.text) + block_reader.links_in(message.blocks)
        call.workspace.unfurls += dict.fromkeys(links)
    return _result(call, call.workspace.post(message))


def post_ephemeral(call: Call) -> Json:
    channel, user = call.channel(), call.user("user")
    if user.id not in channel.members:
        raise Refusal("user_not_in_channel")
    message = _draft(call, channel, call.thread_ts(channel))
    message.visible_to = user.id
    # Slack accepts an ephemeral reply in a thread that has no replies yet, but never shows it.
    if not message.thread_ts or channel.replies.get(message.thread_ts):
        call.workspace.post(message)
    return {"message_ts": message.ts}


def update(call: Call) -> Json:
    message = call.own_message("cant_update_message")
    text, blocks = _content(call)
    if len(call.optional("text")) > UPDATE_CHARACTERS:
        raise Refusal("msg_too_long")
    if message.streaming:
        raise Refusal("streaming_state_conflict")
    if call.block_mismatch and message.streamed and any(block["type"] != "rich_text" for block in blocks):
        raise Refusal("block_mismatch", blameless=True)
    if "metadata" in call.arguments:
        message.metadata = metadata_of(call)
    _record_effects(call, text, blocks)
    call.workspace.edit(message, text, blocks)
    return _result(call, message) | {"text": message.text}


def delete(call: Call) -> Json:
    message = call.own_message("cant_delete_message")
    call.workspace.delete(message)
    return {"channel": message.channel, "ts": message.ts}

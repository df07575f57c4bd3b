"""Streamed messages: `chat.startStream`, `chat.appendStream` and `chat.stopStream`."""

from dataclasses import replace

from bot.playground import blocks as block_reader
from bot.playground import markup
from bot.playground.api.block_kit import MARKDOWN_CHARACTERS, MESSAGE_BLOCKS, valid_blocks
from bot.playground.api.call import Call, Refusal
from bot.playground.api.chat import metadata_of
from bot.playground.api.schema import by_type, enforce, instance, list_of, one_of, record, string
from bot.playground.api.sessions import STATUSES
from bot.playground.blocks import Json
from bot.playground.messages import Message, Stream
from bot.playground.payloads import message_object
from bot.playground.workspace import Change

PLAN_TASKS = 50

_LINE = string(256)
_CHUNK = by_type(
    markdown_text=record({"text": instance(str)}),
    plan_update=record({"title": _LINE}),
    task_update=record(
        {"id": _LINE, "title": _LINE, "status": one_of("pending", "in_progress", "complete", "error")},
        details=_LINE,
        output=_LINE,
        sources=instance(list),
    ),
    blocks=record({"blocks": instance(list)}),
)


def _chunks(call: Call, stream: Stream) -> tuple[str | None, list[Json]]:
    """The form that the stream has after this call, and the call's content as chunks."""
    text, chunks = call.optional("markdown_text"), call.arguments.get("chunks", [])
    enforce(list_of(_CHUNK, 1000, 0), chunks, "/chunks", "invalid_chunks")
    if text and chunks:
        raise Refusal("cannot_provide_both_markdown_text_and_chunks")
    form = "markdown_text" if text else "chunks" if chunks else stream.form
    if stream.form not in (None, form):
        raise Refusal("streaming_mode_mismatch")
    return form, [{"type": "markdown_text", "text": text}] if text else chunks


def _extend(call: Call, message: Message, stream: Stream, *, last: bool = False) -> None:
    """Apply the whole of a call's content, or refuse it and apply none."""
    form, chunks = _chunks(call, stream)
    blocks = call.arguments.get("blocks", [])
    enforce(instance(list), blocks, "/blocks", "invalid_blocks")
    blocks = [block for chunk in chunks for block in chunk.get("blocks", [])] + blocks
    if not last and (blocks or "metadata" in call.arguments):
        raise Refusal("invalid_arguments", "blocks and metadata are accepted only on stop")
    if len(blocks) > MESSAGE_BLOCKS:
        raise Refusal("msg_blocks_too_many")
    grown = replace(stream, tasks=dict(stream.tasks))
    for chunk in chunks:
        if chunk["type"] == "markdown_text":
            grown.markdown += chunk["text"]
        elif chunk["type"] == "task_update":
            grown.tasks[chunk["id"]] = chunk
        elif chunk["type"] == "plan_update":
            grown.plan = chunk["title"]
    if len(grown.markdown) > MARKDOWN_CHARACTERS:
        raise Refusal("msg_too_long")
    if len(grown.tasks) > PLAN_TASKS:
        raise Refusal("invalid_chunks", f"a plan holds at most {PLAN_TASKS} tasks")
    message.blocks = valid_blocks(blocks, streamed=len(grown.markdown))

    captions = "\n".join(chunk.get(key, "") for chunk in chunks for key in ("title", "details", "output"))
    call.workspace.pings += [
        *markup.pings_in(grown.markdown, bare=True, after=len(stream.markdown)),
        *markup.pings_in(captions, bare=True),
        *block_reader.pings_in(message.blocks),
    ]
    call.workspace.unfurls += block_reader.images_in(message.blocks)
    stream.form, stream.markdown, stream.plan, stream.tasks = form, grown.markdown, grown.plan, grown.tasks
    message.text = stream.markdown


def _open_stream(call: Call, *, stopping: bool) -> tuple[Message, Stream]:
    message = call.own_message("message_not_owned_by_app")
    if message.stream and message.streaming:
        return message, message.stream
    if message.stream and message.stream.state == "stopped_by_user":
        raise Refusal("stopped_by_user", blameless=True)
    # An app cannot see an expiry coming, and after a crash it stops a stream without knowing its state.
    expired = message.stream is not None and message.stream.state == "expired"
    raise Refusal("message_not_in_streaming_state", blameless=expired or stopping)


def start(call: Call) -> Json:
    workspace, channel = call.workspace, call.channel()
    call.required("thread_ts")
    thread_ts = call.thread_ts(channel)
    if channel.kind != "im":
        call.required("recipient_user_id", "missing_recipient_user_id")
        team_id = call.required("recipient_team_id", "missing_recipient_team_id")
        if team_id != call.user("recipient_user_id").team_id:
            raise Refusal("invalid_arguments", "recipient_team_id is not the recipient's team")
    mode = call.optional("task_display_mode")
    enforce(one_of("", "timeline", "plan"), mode, "/task_display_mode", "invalid_arguments")
    stream = Stream(workspace.now())
    message = Message(channel.id, workspace.mint_ts(), workspace.bot_user_id, "", thread_ts, stream=stream)
    _extend(call, message, stream)
    workspace.post(message)
    workspace.set_status(channel.id, message.root_ts, "processing")
    return {"channel": channel.id, "ts": message.ts}


def append(call: Call) -> Json:
    message, stream = _open_stream(call, stopping=False)
    if not call.optional("markdown_text") and not call.arguments.get("chunks"):
        raise Refusal("no_text")
    _extend(call, message, stream)
    call.workspace.announce(Change("streamed", message))
    return {"channel": message.channel, "ts": message.ts}


def stop(call: Call) -> Json:
    message, stream = _open_stream(call, stopping=True)
    status = call.optional("session_status") or "active"
    enforce(STATUSES, status, "/session_status", "invalid_arguments")
    metadata = metadata_of(call)
    _extend(call, message, stream, last=True)
    message.metadata = metadata
    call.workspace.end_stream(message, stream, "stopped")
    call.workspace.set_status(message.channel, message.root_ts, status)
    return {"channel": message.channel, "ts": message.ts, "message": message_object(call.workspace, message)}

"""Streamed messages through the real Slack client."""

import asyncio

import pytest

METADATA = {"event_type": "desk_reply", "event_payload": {}}


def words(text):
    return [{"type": "markdown_text", "text": text}]


def task(status):
    return [{"type": "task_update", "id": "1", "title": "Searching", "status": status}]


@pytest.fixture
async def stream(client, alice):
    question = await alice.dm("help", deliver=False)
    started = await client.chat_startStream(channel=question.channel, thread_ts=question.ts, chunks=words("a"))
    return {"channel": question.channel, "ts": started["ts"]}


async def test_an_answer_is_finished_only_once_stopped(client, alice, stream):
    waiting = asyncio.create_task(alice.waits_for("ab"))
    await client.chat_appendStream(**stream, chunks=task("in_progress") + words("b") + task("complete"))
    assert not waiting.done()
    footer = {"type": "context", "elements": [{"type": "plain_text", "text": "Sources"}]}
    await client.chat_stopStream(**stream, chunks=words("c"), blocks=[footer], metadata=METADATA)
    answer = await waiting
    assert (answer.shown, answer.metadata) == ("abc\nSources", METADATA)
    assert list(answer.stream.tasks.values()) == task("complete")


async def test_a_channel_stream_needs_its_recipient(client, workspace, alice, channel, error_of):
    start = {"channel": channel.id, "thread_ts": (await alice.say(channel, "help", deliver=False)).ts}
    assert await error_of(client.chat_startStream(**start)) == "missing_recipient_user_id"
    start["recipient_user_id"] = alice.id
    assert await error_of(client.chat_startStream(**start)) == "missing_recipient_team_id"
    start["recipient_team_id"] = workspace.team_id
    assert await error_of(client.chat_startStream(**start | {"thread_ts": None})) == "invalid_arguments"
    assert await error_of(client.chat_startStream(**start, metadata=METADATA)) == "invalid_arguments"
    streamer = await client.chat_stream(**start, buffer_size=1)
    await streamer.append(markdown_text="one ")
    await streamer.stop(markdown_text="two")
    assert [message.shown for message in alice.sees()] == ["one two"]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ({"markdown_text": "b"}, "streaming_mode_mismatch"),
        ({"markdown_text": "b", "chunks": words("b")}, "cannot_provide_both_markdown_text_and_chunks"),
        ({"chunks": words("b" * 12_000)}, "msg_too_long"),
        ({"chunks": words("b") + task("completed")}, "invalid_chunks"),
        ({"chunks": [{"type": "blocks", "blocks": [{"type": "divider"}]}]}, "invalid_arguments"),
        ({}, "no_text"),
    ],
)
async def test_a_bad_append_changes_nothing(client, alice, stream, error_of, content, error):
    assert await error_of(client.chat_appendStream(**stream, **content)) == error
    assert alice.sees()[0].shown == "a"


async def test_an_expired_stream_is_repaired_by_an_edit(client, stand_in, workspace, alice, stream, error_of):
    workspace.advance(290)
    assert await error_of(client.chat_update(**stream, text="whole")) == "streaming_state_conflict"
    workspace.advance(10)
    assert not alice.sees()[0].streaming
    assert await error_of(client.chat_appendStream(**stream, chunks=words("b"))) == "message_not_in_streaming_state"
    await client.chat_update(**stream, text="whole")
    assert alice.sees()[0].shown == "whole"
    assert stand_in.refusals == [("chat.update", "streaming_state_conflict")]


async def test_block_mismatch_can_be_switched_on(client, stand_in, stream, error_of):
    await client.chat_stopStream(**stream)
    stand_in.block_mismatch = True
    assert await error_of(client.chat_update(**stream, markdown_text="b")) == "block_mismatch"


async def test_a_ping_split_across_appends_is_recorded_once(client, workspace, stream):
    for piece in (" <!cha", "nnel> @he", "re", " done"):
        await client.chat_appendStream(**stream, chunks=words(piece))
    assert workspace.pings == ["<!channel>", "@here"]

"""Statuses, the stop button and files, through the real Slack client."""

import aiohttp
import pytest

from bot.playground.actor import NotPossible


@pytest.fixture
async def question(alice):
    return await alice.dm("help", deliver=False)


@pytest.fixture
def thread(question):
    return {"channel_id": question.channel, "thread_ts": question.ts}


async def start(client, question):
    started = await client.chat_startStream(channel=question.channel, thread_ts=question.ts, markdown_text="a")
    return {"channel": question.channel, "ts": started["ts"]}


async def test_a_status_is_one_of_four_and_outlasts_a_post(client, workspace, question, thread, error_of):
    assert await error_of(client.agents_sessions_setStatus(**thread, status="is thinking")) == "invalid_arguments"
    no_thread = client.agents_sessions_setStatus(channel_id=question.channel, status="active")
    assert await error_of(no_thread) == "thread_ts_required"
    await client.agents_sessions_setStatus(**thread, status="processing")
    await client.chat_postMessage(channel=question.channel, thread_ts=question.ts, text="done")
    assert workspace.statuses == {(question.channel, question.ts): "processing"}


async def test_a_stream_sets_the_status_as_it_starts_stops_and_expires(client, workspace, question):
    key = question.channel, question.ts
    for asked, status in (None, "active"), ("suspended", "suspended"):
        stream = await start(client, question)
        assert workspace.statuses[key] == "processing"
        await client.chat_stopStream(**stream, session_status=asked)
        assert workspace.statuses[key] == status
    await start(client, question)
    workspace.advance(300)
    assert workspace.statuses[key] == "active"


async def test_an_app_is_not_blamed_for_lacking_agent_features(client, stand_in, thread, error_of):
    stand_in.scopes.remove("assistant:write")
    assert await error_of(client.agents_sessions_setStatus(**thread, status="active")) == "not_authorized"
    stand_in.agent_features = False
    assert await error_of(client.agents_sessions_setStatus(**thread, status="active")) == "feature_disabled"
    assert stand_in.refusals == []


async def test_the_stop_button_ends_open_streams_and_tells_the_app(app, client, stand_in, alice, question, error_of):
    heard = []

    @app.event("agent_session_stopped")
    async def stopped(event):
        heard.append((event["user"], event["channel"], event["thread_ts"], event["streaming_message_ts"]))

    stand_in.echo = False
    with pytest.raises(NotPossible):
        await alice.stop(question)
    stream = await start(client, question)
    await alice.stop(question)
    assert heard == [(alice.id, question.channel, question.ts, [stream["ts"]])]
    assert await error_of(client.chat_appendStream(**stream, markdown_text="b")) == "stopped_by_user"
    assert await error_of(client.chat_stopStream(**stream)) == "stopped_by_user"
    assert stand_in.workspace.statuses[question.channel, question.ts] == "processing"
    assert stand_in.refusals == []


async def test_a_file_needs_the_token_and_the_scope_or_it_is_a_sign_in_page(client, stand_in, error_of):
    async def fetch(token):
        async with aiohttp.request("GET", url, headers={"Authorization": f"Bearer {token}"}) as reply:
            return reply.status, reply.content_type, await reply.read() == b"error 809"

    stub = stand_in.upload("vpn 日志.txt", b"error 809", "text/plain", stub=True)
    assert "url_private" not in stub
    url = (await client.files_info(file=stub["id"]))["file"]["url_private"]
    assert await fetch(stand_in.bot_token) == (200, "text/plain", True)
    assert await fetch("xoxb-other") == (200, "text/html", False)
    stand_in.scopes.remove("files:read")
    assert await fetch(stand_in.bot_token) == (200, "text/html", False)
    assert await error_of(client.files_info(file=stub["id"])) == "missing_scope"

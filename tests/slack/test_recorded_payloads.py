"""Every event and click that was recorded from Slack is acknowledged, and answered only if it is for us."""

import json

import pytest

from bot.playground.workspace import Message, Workspace
from tests.support.office import open_office
from tests.support.people import eventually
from tests.support.shared import each_shared

ASKED = {
    "app_mention": "Test",
    "app_mention_with_file": "I don't really understand this explanation.",
    "file_share": "message message message",
    "mention_pair_app_mention": ": 1",
    "mention_pair_message": ": 1",
    "message_im": "hello hello",
    "message_im_2022": "test",
    "message_im_app_context": "summarize this",
    "message_im_follow_up": "cool!!",
    "message_with_channel_ref": "Can you see the name of this channel: #C00FAKECHAN2?",
}


def workspace_for(body, user_id, channel_id, is_dm):
    bot = body.get("authorizations", [{"user_id": "U00FAKEBOT01"}])[0]["user_id"]
    workspace = Workspace(team_id=body.get("team_id") or body["team"]["id"], bot_user_id=bot)
    user = workspace.add_user("Sam", id=user_id if user_id != bot else None)
    if is_dm:
        return workspace, workspace.dm_with(user, id=channel_id)
    return workspace, workspace.add_channel("recorded", [user], id=channel_id)


@pytest.mark.parametrize("start", ["start", "start_over_http"])
@pytest.mark.parametrize("path", each_shared("slack-payloads/events/*.json"))
async def test_a_recorded_event(path, start, redis_url, tmp_path):
    body = json.loads(path.read_text())
    event = body["event"]
    workspace, channel = workspace_for(body, event.get("user"), event.get("channel"), event.get("channel_type") == "im")
    if path.stem in ASKED:
        workspace.post(Message(channel=channel.id, ts=event["ts"], user=event["user"], text=event["text"]))
    async with open_office(redis_url, tmp_path, workspace) as office:
        await getattr(office, start)()
        assert await office.slack.deliver(body)
        await office.idle()
        replies = [message for message in channel.by_ts.values() if message.user == workspace.bot_user_id]
        assert [reply.thread_ts for reply in replies] == ([event["ts"]] if path.stem in ASKED else [])
        assert ASKED[path.stem] in office.model.last_prompt if replies else office.model.requests == []


@pytest.mark.parametrize("path", each_shared("slack-payloads/interactions/*.json"))
async def test_a_recorded_interaction_from_another_app_is_acknowledged_and_runs_nothing(path, redis_url, tmp_path):
    body = json.loads(path.read_text())
    user = body["user"]["id"]
    workspace, channel = workspace_for(body, user, body.get("channel", {}).get("id"), is_dm=False)
    if root := body.get("container", {}).get("thread_ts"):
        workspace.post(Message(channel=channel.id, ts=root, user=user, text="root"))
        workspace.post(Message(channel=channel.id, ts=workspace.mint_ts(), user=user, text="reply", thread_ts=root))
    async with open_office(redis_url, tmp_path, workspace) as office:
        await office.start_over_http()
        assert await office.slack.deliver(body)
        if body["type"] == "block_actions":
            assert (await eventually(lambda: office.calls("chat.postEphemeral")))[0]["user"] == user
        assert await office.redis.keys("deskhand:proposal*") == []


@pytest.mark.parametrize(
    "change",
    [
        {"subtype": "channel_join"},
        {"subtype": "message_changed"},
        {"bot_id": "B1"},
        {"user": "USLACKBOT"},
        {"type": "new"},
    ],
)
async def test_what_is_not_a_persons_new_message_is_acknowledged_and_ignored(office, alice, model, change):
    (body,) = (await alice.dm("hello", deliver=False)).events
    assert await office.slack.deliver({**body, "event": {**body["event"], **change}})
    await office.idle()
    assert (alice.sees(), model.requests) == ([], [])


async def test_a_body_with_no_event_is_acknowledged(office):
    assert await office.slack.deliver({"type": "app_rate_limited", "team_id": office.workspace.team_id})

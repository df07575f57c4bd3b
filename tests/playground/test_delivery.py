"""Events reaching a real Bolt app, over Socket Mode and signed HTTP."""

import asyncio
import json

import pytest

from tests.support.people import Person, eventually
from tests.support.shared import shared


def listen(app, before_ack=None):
    """Collects each event's body, with the number of its retry."""
    heard = []

    async def listener(body, request):
        heard.append(body | {"retry": int(request.headers.get("x-slack-retry-num", [0])[0])})
        if before_ack:
            await before_ack(heard)

    app.event("message")(listener)
    app.event("app_mention")(listener)
    return heard


async def test_a_mention_is_two_events_and_a_dm_is_one(app, stand_in, workspace, alice):
    heard = listen(app)
    await alice.mention(workspace.add_channel("partners", [alice.user], external=True), "hi")
    assert sorted(body["event"]["type"] for body in heard) == ["app_mention", "message"]
    assert len({body["event_id"] for body in heard}) == 2
    assert all(body["is_ext_shared_channel"] for body in heard)
    await alice.mention(alice.dm_channel, "hi")
    assert [body["event"]["channel_type"] for body in heard[2:]] == ["im"]


async def test_an_unacknowledged_event_is_retried_until_it_is(app, stand_in, alice):
    async def fail_twice(heard):
        assert len(heard) > 2

    def delays():
        yield 0
        stand_in.ack_seconds = 30  # So that a busy machine does not fail the third attempt too.
        yield from (0, 0)

    heard, stand_in.retry_delays, stand_in.ack_seconds = listen(app, fail_twice), delays(), 1
    await alice.dm("hi")
    await eventually(lambda: len(heard) >= 3)
    await asyncio.sleep(0.03)
    assert sorted(body["retry"] for body in heard) == [0, 1, 2]


async def test_a_late_ack_does_not_count(app, stand_in, alice):
    release, stand_in.ack_seconds = asyncio.Event(), 0.05
    listen(app, lambda _: release.wait())
    [body] = (await alice.dm("hi", deliver=False)).events
    assert not await stand_in.deliver(body)
    release.set()
    stand_in.ack_seconds = 3
    assert await stand_in.deliver(body, retry=1)


async def test_a_wrong_signature_is_not_acknowledged(bolt, connect, stand_in, alice):
    heard, stand_in.signing_secret = listen(bolt), "another"
    await connect("http")
    assert not await stand_in.deliver((await alice.dm("hi", deliver=False)).events[0])
    assert heard == []


async def test_the_bot_hears_its_own_posts_and_edits(app, client, stand_in, workspace, channel):
    heard = listen(app)
    ts = (await client.chat_postMessage(channel=channel.id, text="a"))["ts"]
    await client.chat_update(channel=channel.id, ts=ts, text="b")
    stand_in.echo = False
    await client.chat_postMessage(channel=channel.id, text="c")
    await eventually(lambda: len(heard) >= 2)
    await asyncio.sleep(0.03)
    post, edit = sorted((body["event"] for body in heard), key=lambda event: event["ts"])
    assert (post["bot_id"], post.get("subtype")) == (workspace.bot_id, None)
    assert (edit["previous_message"]["text"], edit["message"]["text"]) == ("a", "b")


async def test_connections_share_the_events_and_survive_a_refresh(bolt, connect, stand_in, alice):
    heard = listen(bolt)
    await connect("socket")
    await connect("socket")
    await stand_in.disconnect()
    assert stand_in.sockets.count == 0
    await stand_in.connected(2)
    await asyncio.gather(*(alice.dm(str(number)) for number in range(20)))
    assert sorted(int(body["event"]["text"]) for body in heard) == list(range(20))


async def test_an_event_sent_in_an_outage_comes_on_a_retry(bolt, connect, stand_in, alice):
    heard, stand_in.retry_delays = listen(bolt), (0.05,) * 100
    await connect("socket")
    stand_in.cut(refuse=True)
    await alice.dm("anyone?")
    assert heard == []
    stand_in.heal()
    await connect("socket")
    assert (await eventually(lambda: heard))[0]["retry"] > 0


async def test_events_need_their_scopes(stand_in, alice, channel):
    stand_in.scopes.remove("channels:history")
    message = await alice.mention(channel, "hi", deliver=False)
    assert [body["event"]["type"] for body in message.events] == ["app_mention"]


async def test_editing_a_mention_sends_it_again(alice, channel):
    message = await alice.mention(channel, "hlep", deliver=False)
    await alice.edit(message, message.text.replace("hlep", "help"), deliver=False)
    mention, change = (body["event"] for body in message.events)
    assert (mention["type"], mention["ts"], mention["edited"]["user"]) == (
        "app_mention",
        message.ts,
        alice.id,
    )
    assert change["ts"] != change["message"]["ts"] == message.ts


def recorded(name):
    return json.loads(shared(f"slack-payloads/events/{name}.json").read_text())


async def test_events_have_the_fields_of_recorded_ones(alice, channel):
    root = await alice.mention(channel, "hi", deliver=False)
    reply = await alice.say(channel, "more", root, deliver=False)
    ours = dict(zip(["mention_pair_app_mention", "mention_pair_message"], root.events, strict=True))
    ours["thread_reply"] = reply.events[0]
    await alice.edit(reply, "less", deliver=False)
    ours["message_changed"] = reply.events[0]
    for name, body in ours.items():
        assert body.keys() == recorded(name).keys() - {"token", "event_context"}
        assert body["event"].keys() == recorded(name)["event"].keys()


@pytest.mark.parametrize("name", ["message_im", "thread_reply"])
async def test_a_recorded_message_can_be_answered(client, stand_in, workspace, name):
    event = (body := recorded(name))["event"]
    person = Person(stand_in, workspace.add_user("recorded", id=event["user"]))
    if event["channel_type"] != "im":
        workspace.add_channel("recorded", [person.user], id=event["channel"])
    await stand_in.deliver(body)
    await client.chat_postMessage(channel=event["channel"], thread_ts=event.get("thread_ts", event["ts"]), text="ok")
    assert [message.text for message in person.sees()] == ["ok"]

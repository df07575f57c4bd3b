"""Posting, editing and reading through the real Slack client."""

import aiohttp
import pytest
from slack_sdk.web.async_client import AsyncWebClient

from tests.support.people import Person

QUIET = {"unfurl_links": False, "unfurl_media": False}
METADATA = {"event_type": "desk_reply", "event_payload": {"id": "7"}}


def section(text, **options):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **options}}


def markdown(text):
    return {"type": "markdown", "text": text}


def actions(*buttons):
    plain = {"type": "button", "text": {"type": "plain_text", "text": "Go"}}
    return {"type": "actions", "elements": [plain | button for button in buttons]}


async def test_a_reader_sees_blocks_and_not_the_fallback(client, alice):
    await client.chat_postMessage(channel=alice.id, text="fallback", blocks=[section("a &lt; b"), actions({})])
    card = await alice.card(place=alice.dm_channel)
    assert (card.shown, card.buttons) == ("a < b", ["Go"])


@pytest.mark.parametrize(
    ("blocks", "error"),
    [
        ([section("")], "invalid_blocks"),
        ([section("x" * 3001)], "invalid_blocks"),
        ([section("x", emoji=True)], "invalid_blocks"),
        ([section("x")] * 51, "invalid_blocks"),
        ([section("x") | {"block_id": "same"}] * 2, "invalid_blocks"),
        ([{"type": "section"}], "invalid_blocks"),
        ([{"type": "nonsense"}], "invalid_blocks"),
        ([{"type": ["section"]}, 7], "invalid_blocks"),
        ([{"type": "header", "text": {"type": "mrkdwn", "text": "x"}}], "invalid_blocks"),
        ([actions()], "invalid_blocks"),
        ([actions({"value": "x" * 2001})], "invalid_blocks"),
        ([actions({"style": "default"})], "invalid_blocks"),
        ([actions({"action_id": "a"}, {"action_id": "a"})], "invalid_blocks"),
        ([markdown("x" * 6001)] * 2, "msg_blocks_too_long"),
        ([section("x" * 3000)] * 5, "msg_blocks_too_long"),
    ],
)
async def test_bad_blocks_are_refused_and_recorded(client, stand_in, alice, error_of, blocks, error):
    assert await error_of(client.chat_postMessage(channel=alice.id, text="x", blocks=blocks)) == error
    assert stand_in.refusals == [("chat.postMessage", error)]
    assert alice.sees() == []


async def test_blocks_at_the_limits_are_accepted(client, alice):
    for blocks in ([section("x" * 3000)] * 4, [markdown("x" * 12000)], [section("x")] * 50):
        await client.chat_postMessage(channel=alice.id, text="x", blocks=blocks)
    assert len(alice.sees()) == 3


@pytest.mark.filterwarnings("ignore:The top-level `text`")
async def test_wrong_posts_and_edits_are_refused(client, alice, channel, error_of):
    root = await alice.say(channel, "root", deliver=False)
    reply = await alice.say(channel, "reply", root, deliver=False)
    here = {"channel": channel.id}
    own = (await client.chat_postMessage(**here, text="x" * 40_001))["ts"]
    assert len(alice.sees()[0].text) == 40_000
    assert await error_of(client.chat_postMessage(channel="CNONE", text="x")) == "channel_not_found"
    assert await error_of(client.chat_postMessage(**here, text=" ")) == "no_text"
    assert await error_of(client.chat_postMessage(**here, text="x", thread_ts=reply.ts)) == "invalid_thread_ts"
    both = client.chat_postMessage(**here, text="x", markdown_text="y")
    assert await error_of(both) == "markdown_text_conflict"
    assert await error_of(client.chat_update(**here, ts=own, text="x" * 4001)) == "msg_too_long"
    assert await error_of(client.chat_update(**here, ts=root.ts, text="x")) == "cant_update_message"
    await client.chat_delete(**here, ts=own)
    assert alice.sees() == []
    assert await error_of(client.chat_update(**here, ts=own, text="x")) == "message_not_found"


@pytest.mark.parametrize(
    ("content", "pings"),
    [
        ({"text": "<!channel> <@U1> <!subteam^S1|it>"}, ["<!channel>", "<@U1>", "<!subteam^S1|it>"]),
        ({"text": "@here &lt;!here&gt;"}, []),
        ({"text": "@here", "link_names": True}, ["@here"]),
        ({"blocks": [section("请@here看")]}, ["@here"]),
        ({"blocks": [section("@here <!here>", verbatim=True)]}, ["<!here>"]),
        ({"blocks": [markdown("@everyone, not me@here.com")]}, ["@everyone"]),
        ({"blocks": [section("<!here>", type="plain_text")]}, []),
    ],
)
async def test_live_tokens_are_recorded(client, workspace, channel, content, pings):
    await client.chat_postMessage(channel=channel.id, **{"text": "x"} | content)
    assert workspace.pings == pings


async def test_a_link_unfurls_unless_both_flags_are_off(client, workspace, channel):
    await client.chat_postMessage(channel=channel.id, text="https://example.com/a", **QUIET)
    await client.chat_postMessage(channel=channel.id, markdown_text="[b](https://example.com/b).", unfurl_links=False)
    assert workspace.unfurls == ["https://example.com/b"]


async def test_an_ephemeral_has_one_reader_and_needs_a_started_thread(client, alice, bob, channel, error_of):
    root = await alice.say(channel, "root", deliver=False)
    to_bob = {"channel": channel.id, "user": bob.id, "thread_ts": root.ts}
    await client.chat_postEphemeral(**to_bob, text="too early")
    await alice.say(channel, "reply", root, deliver=False)
    ts = (await client.chat_postEphemeral(**to_bob, text="psst"))["message_ts"]
    assert ([m.shown for m in bob.sees(root)], alice.sees()) == (["psst"], [])
    assert await error_of(client.chat_update(channel=channel.id, ts=ts, text="x")) == "message_not_found"
    channel.members.remove(bob.user)
    assert await error_of(client.chat_postEphemeral(**to_bob, text="x")) == "user_not_in_channel"


async def test_metadata_survives_an_edit_and_is_read_only_on_request(client, channel):
    here = {"channel": channel.id}
    ts = (await client.chat_postMessage(**here, text="a", metadata=METADATA))["ts"]
    await client.chat_update(**here, ts=ts, text="b")
    await client.chat_postMessage(**here, text="c", metadata=METADATA | {"event_type": "desk.reply"})
    dotted, edited = (await client.conversations_history(**here, include_all_metadata=True))["messages"]
    assert (edited["text"], edited["metadata"], dotted.get("metadata")) == ("b", METADATA, None)
    assert (await client.conversations_history(**here))["messages"][1]["metadata"] == {"event_type": "desk_reply"}


async def test_reading_pages_through_a_time_range(client, alice, channel):
    roots = [await alice.say(channel, f"t{n}", deliver=False) for n in range(3)]
    replies = [await alice.say(channel, f"r{n}", roots[0], deliver=False) for n in range(5)]

    async def texts(read, **arguments):
        pages = await read(channel=channel.id, limit=2, **arguments)
        return " ".join([message["text"] async for page in pages for message in page["messages"]])

    span = {"ts": roots[0].ts, "oldest": replies[1].ts, "latest": replies[3].ts}
    assert await texts(client.conversations_history) == "t2 t1 t0"
    assert await texts(client.conversations_replies, **span) == "t0 r2"
    assert await texts(client.conversations_replies, **span, inclusive=True) == "t0 r1 r2 r3"
    pages = await client.conversations_members(channel=channel.id, limit=2)
    assert [member async for page in pages for member in page["members"]] == sorted(channel.members)


async def test_what_is_told_about_people_depends_on_scopes(client, stand_in, alice, channel, error_of):
    user = (await client.users_info(user=alice.id, include_locale=True))["user"]
    assert (user["profile"]["email"], user["locale"]) == ("alice@example.com", "en-US")
    assert (await client.conversations_open(users=alice.id))["channel"]["id"] == alice.dm_channel.id
    stand_in.scopes = {"users:read", "im:read"}
    reply = await client.users_info(user=alice.id)
    assert "email" not in reply["user"]["profile"]
    assert "locale" not in reply["user"]
    assert reply.headers["x-oauth-scopes"] == "im:read,users:read"
    assert (await client.conversations_info(channel=alice.dm_channel.id))["channel"]["user"] == alice.id
    assert await error_of(client.conversations_info(channel=channel.id)) == "missing_scope"
    assert await error_of(client.chat_postMessage(channel=channel.id, text="x")) == "missing_scope"


async def test_tokens_are_checked(stand_in, error_of):
    wrong = {None: "not_authed", "xoxb-no": "invalid_auth", stand_in.app_token: "not_allowed_token_type"}
    for token, error in wrong.items():
        assert await error_of(AsyncWebClient(token, base_url=stand_in.api_url).auth_test()) == error


async def test_arguments_may_come_as_a_form(stand_in, alice):
    form = {
        "token": stand_in.bot_token,
        "channel": alice.id,
        "blocks": '[{"type": "markdown", "text": "hi"}]',
    }
    async with aiohttp.ClientSession() as http:
        await http.post(stand_in.api_url + "chat.postMessage", data=form)
    assert stand_in.calls == [("chat.postMessage", {"channel": alice.id, "blocks": [markdown("hi")]})]
    assert alice.sees()[0].shown == "hi"


async def test_a_wait_that_fails_shows_the_conversation(client, stand_in, workspace, alice, channel):
    await alice.say(channel, "hello?", deliver=False)
    await client.chat_postMessage(channel=channel.id, text="in the channel")
    with pytest.raises(AssertionError, match=r"alice \(#it-help\): 'hello\?'"):
        await alice.waits_for("in the channel", alice.dm_channel, within=0.01)
    assert Person(stand_in, workspace.add_user("carol")).sees() == []


def test_typed_text_is_encoded(alice, bob, channel):
    encoded = alice.encode("@bob <3 #it-help & https://example.com/?a=1&b=2, @nobody")
    assert encoded == (f"<@{bob.id}> &lt;3 <#{channel.id}|it-help> &amp; <https://example.com/?a=1&amp;b=2>, @nobody")

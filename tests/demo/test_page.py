"""The page in a real browser, showing all that an app can send."""

import os

import aiohttp
import pytest
from playwright.async_api import expect

from bot.slack.blocks import actions, button, context, header, linked, markdown, plain, sections
from tests.support.people import eventually

pytestmark = pytest.mark.outside


@pytest.fixture
async def page(page, app, address):
    await page.goto(address)
    await expect(page.get_by_text("Hello, Alice")).to_be_visible()
    return page


@pytest.fixture
async def thread(page, company):
    await page.get_by_role("button", name="My VPN keeps dropping").click()
    await expect(page.locator("#thread")).to_contain_text("My VPN keeps dropping")
    (question,) = company.person("Alice").dm_channel.timeline
    return {"channel": question.channel, "thread_ts": question.ts}


def events(app, kind):
    return [body["event"] for body in app.heard if body.get("event", {}).get("type") == kind]


async def test_a_stream_shows_its_steps_as_it_grows_and_can_be_stopped(page, app, client, thread):
    steps = [
        {"type": "task_update", "id": "1", "title": "Searching the articles", "status": "complete"},
        {"type": "task_update", "id": "2", "title": "Reading IT-1001", "status": "in_progress"},
    ]
    started = await client.chat_startStream(**thread, chunks=[*steps, {"type": "markdown_text", "text": "1. Quit"}])
    await expect(page.locator(".steps .in_progress")).to_have_text("Reading IT-1001")
    more = [{"type": "markdown_text", "text": " **Tunnel**\n2. Sign in"}]
    await client.chat_appendStream(channel=thread["channel"], ts=started["ts"], chunks=more)
    await expect(page.locator("[aria-busy=true] ol li")).to_have_text(["Quit Tunnel", "Sign in"])
    await page.get_by_role("button", name="Stop").click()
    (stopped,) = await eventually(lambda: events(app, "agent_session_stopped"))
    assert stopped["streaming_message_ts"] == [started["ts"]]
    await client.agents_sessions_setStatus(channel_id=thread["channel"], thread_ts=thread["thread_ts"], status="active")
    await expect(page.get_by_role("button", name="Stop")).to_have_count(0)


async def test_no_text_becomes_html(page, client, thread):
    html = '<img src=x onerror="document.title=1"><b>bold</b> [link](javascript:void(0)) <javascript:void(0)|link>'
    blocks = [
        header(html),
        markdown(html),
        linked(html),
        *sections(html),
        context(html),
        actions(button("<b>", "a", "v")),
    ]
    await client.chat_postMessage(**thread, text="html", blocks=blocks)
    await page.get_by_label("Reply as Alice").fill(html)
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("<b>bold</b>")).to_have_count(6)
    await expect(page.locator(".blocks :is(img, b, a)")).to_have_count(0)


async def test_each_button_sends_its_own_value_and_links_lead_on(page, app, client, thread):
    @app.action("any")
    async def acknowledge(ack):
        await ack()

    faces = {f"{side}_button": {"text": plain(side), "value": side} for side in ("positive", "negative")}
    rows = [
        linked(f"<https://example.com/{id}|{id}> for <@U0ALICE> in <#C0ITHELP>")
        | {"accessory": button("Close", "any", id)}
        for id in ("IT-1", "IT-2")
    ]
    feedback = {"type": "context_actions", "elements": [{"type": "feedback_buttons", "action_id": "any", **faces}]}
    await client.chat_postMessage(**thread, text="tickets", blocks=[*rows, {"type": "divider"}, feedback])
    await expect(page.get_by_role("link", name="IT-2")).to_have_attribute("href", "https://example.com/IT-2")
    await page.get_by_role("button", name="Close", exact=True).last.click()
    await page.get_by_role("button", name="negative").click()
    await expect(page.get_by_role("button", name="negative")).to_have_attribute("aria-pressed", "true")
    assert [body["actions"][0]["value"] for body in app.heard if "actions" in body] == ["IT-2", "negative"]
    await page.get_by_role("button", name="#it-help").first.click()
    await expect(page.locator("#channel h2")).to_have_text("it-help")


async def test_a_form_from_the_home_tab_keeps_its_text_through_an_error(page, company):
    await page.get_by_role("button", name="Home").click()
    await page.get_by_role("button", name="New ticket").click()
    await expect(page.get_by_label("Title")).to_be_focused()
    await page.keyboard.press("Escape")
    await eventually(lambda: not company.person("Alice").modal)
    await page.get_by_role("button", name="New ticket").click()
    await page.get_by_label("Details").fill("Since Monday.")
    await page.get_by_label("Title").fill("VPN")
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Title")).to_have_accessible_description("Say a little more.")
    await page.get_by_label("Title").fill("VPN is down")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("dialog")).to_be_hidden()
    await page.get_by_role("button", name="Messages").click()
    await expect(page.get_by_text("Got VPN is down: Since Monday.")).to_be_visible()


async def test_an_attached_file_reaches_the_app_whole(page, app, company):
    data = os.urandom(2_000_000)
    await page.locator("#channel [type=file]").set_input_files(
        {"name": "屏幕.png", "mimeType": "image/png", "buffer": data}
    )
    await page.keyboard.press("Enter")
    await expect(page.locator("#thread .message")).to_contain_text("屏幕.png")
    (file,) = events(app, "message")[0]["files"]
    token = {"Authorization": f"Bearer {company.slack.bot_token}"}
    async with aiohttp.request("GET", file["url_private"], headers=token) as reply:
        assert (reply.content_type, await reply.read()) == ("image/png", data)


async def test_a_narrow_window_shows_one_pane_and_finds_an_unread_answer(page, client):
    await page.set_viewport_size({"width": 360, "height": 700})
    root = await client.chat_postMessage(channel="C0ITHELP", text="News")
    await client.chat_postMessage(channel="C0ITHELP", thread_ts=root["ts"], text="wide" * 200)
    await page.get_by_role("button", name="Channels and people").click()
    await page.get_by_role("button", name="it-help 2 unread").click()
    await expect(page.locator("#channel")).to_be_hidden()
    assert await page.locator("#thread .feed").evaluate("feed => feed.scrollWidth") == 360
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("button", name="1 reply")).to_be_visible()


async def test_an_address_without_its_secret_says_what_to_do(page, address):
    await page.goto(address.partition("#")[0])
    await expect(page.get_by_role("alert")).to_contain_text("open the whole address")

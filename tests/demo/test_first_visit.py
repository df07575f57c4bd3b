"""A newcomer's first minutes: `deskhand demo` with no settings, in a real browser."""

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.outside


async def say(page, text):
    await page.keyboard.insert_text(text)
    await page.keyboard.press("Enter")


async def become(page, name):
    await page.get_by_role("navigation").get_by_role("button", name=name).click()
    await expect(page.get_by_role("button", name=name, pressed=True)).to_be_visible()


async def test_alice_asks_and_lists_her_tickets_and_only_she_can_close_one(demo, page):
    await page.goto(await (await demo()).address())
    thread = page.get_by_role("complementary", name="Thread")
    await expect(page.get_by_label("Message Deskhand")).to_be_focused()
    await say(page, "How do I get a visitor on the Wi-Fi?")
    await expect(thread).to_contain_text("Larkspur-Guest")
    await thread.get_by_role("button", name="My tickets").click()
    await expect(thread).to_contain_text("VPN drops every hour at home")

    await become(page, "Bob")
    await say(page, "my tickets")
    await expect(thread).to_contain_text("Laptop battery lasts under an hour")
    await expect(page.get_by_text("VPN drops every hour at home")).to_have_count(0)

    await become(page, "Alice")
    await page.get_by_role("button", name="it-help").click()
    await say(page, "@Deskhand close IT-1001")
    close = thread.get_by_role("button", name="Close ticket")
    await expect(close).to_be_visible()
    await become(page, "Bob")
    await close.click()
    await expect(thread).to_contain_text("Only the person who asked")

    await become(page, "Alice")
    await expect(thread).not_to_contain_text("Only the person who asked")
    await close.press("Enter")
    await expect(thread).to_contain_text("Closed IT-1001")


async def test_the_agents_reply_on_a_sample_ticket_reaches_its_owner(demo, page):
    await page.goto(await (await demo()).address())
    await become(page, "Ivan")
    await page.get_by_role("button", name="it-staff").click()
    await page.get_by_role("article").filter(has_text="IT-1003").get_by_role("button", name="Reply", exact=True).click()
    await page.get_by_role("dialog").get_by_role("textbox").fill("A new battery is on its way.")
    await page.get_by_role("dialog").locator("[type=submit]").click()
    await become(page, "Bob")
    await expect(page.get_by_text("A new battery is on its way.")).to_be_visible()

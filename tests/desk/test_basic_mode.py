"""What the desk does with no model, or while the model is down."""

import asyncio

import pytest

from bot.agent import breaker
from bot.slack.words import Languages
from tests.support.people import eventually
from tests.support.scripted_model import DISCONNECT, error


@pytest.fixture
async def office(closed_office):
    return await closed_office.start(openai_base_url=None)


async def test_it_says_that_it_is_basic_and_shows_passages_with_their_sources(office, alice):
    await alice.dm("VPN won't connect")
    answer = await alice.waits_for("Quit Tunnel")
    assert "Basic mode" in answer.shown
    assert "Sources: VPN will not connect (vpn.md)" in answer.shown
    assert "https://vpn.example.com/login" in answer.shown
    assert answer.buttons == ["My tickets", "Open a ticket", "Talk to a person"]


async def test_with_nothing_found_it_says_so_and_a_greeting_is_no_miss(office, alice):
    assert "Open a ticket" in (await alice.waits_for("no article", await alice.dm("zebra quantum"))).buttons
    assert "no article" not in (await alice.waits_for("Type a question", await alice.dm("Hello there!"))).shown


async def test_each_listed_ticket_has_buttons_that_are_their_own_confirmation(office, alice):
    await office.file_ticket(alice, "VPN drops")
    await alice.dm("hi")
    await alice.click(await alice.card(), "My tickets")
    listed = await alice.card("VPN drops")
    assert listed.buttons == ["Comment", "Close"]
    await alice.click(listed, "Comment")
    assert (await alice.submit({"comment": "  "})).errors == {"comment": "Please fill this in."}
    await alice.submit({"comment": "Still dropping."})
    await alice.waits_for("Added your comment to IT-1001", listed)
    await alice.click(listed, "Close")
    await alice.waits_for("Closed IT-1001", listed)
    await alice.click(listed, "Close")
    await alice.waits_for("IT-1001 was already closed", listed)
    await alice.dm("closed tickets")
    await alice.click(
        await eventually(lambda: next((m for m in alice.sees() if "Reopen" in m.buttons), None)), "Reopen"
    )
    await alice.waits_for("Reopened IT-1001")
    assert await office.comments("IT-1001") == ["Still dropping."]


async def test_pressing_close_many_times_at_once_makes_one_proposal(closed_office, alice):
    office = await closed_office.start(openai_base_url=None)
    await office.file_ticket(alice)
    await alice.dm("my tickets")
    listed = await alice.card()
    await office.restart(work=False)
    await asyncio.gather(*(alice.click(listed, "Close") for _ in range(5)))
    await office.restart()
    await alice.waits_for("Closed IT-1001")
    assert len(await office.redis.keys("deskhand:proposal:*")) == 1


async def test_a_form_opened_in_a_channel_is_filled_in_and_its_receipt_is_private(office, alice, bob):
    await alice.mention(office.help, "VPN won't connect")
    await alice.click(await alice.card(), "Open a ticket")
    await alice.submit({"title": "My own words"})
    receipt = await alice.waits_for("Opened IT-1001", alice.dm_channel)
    assert "VPN won't connect" in receipt.shown
    assert "Articles that Deskhand suggested:\n- VPN will not connect" in receipt.shown
    assert "My own words" not in bob.transcript()


async def test_my_tickets_pressed_in_a_channel_answers_the_presser_by_dm(office, alice, bob):
    await office.file_ticket(alice, "Payroll access")
    await office.file_ticket(bob, "Bob's mouse")
    await alice.mention(office.help, "hi")
    await bob.click(await bob.card(), "My tickets")
    assert "Payroll" not in (await bob.waits_for("Bob's mouse", bob.dm_channel)).shown
    assert "mouse" not in alice.transcript()


async def test_a_guest_cannot_use_the_buttons(office, alice):
    guest = office.hire("Gus", guest=True)
    await alice.mention(office.help, "hi")
    await guest.click(await guest.card(), "Open a ticket")
    await guest.waits_for("guest accounts")
    assert guest.modal is None


@pytest.mark.parametrize("typed", ["close IT-1001", "Please close ticket #1001.", "关闭 IT-1001"])
async def test_a_typed_command_only_posts_a_card(office, alice, typed):
    await office.file_ticket(alice)
    await alice.dm(typed)
    card = await alice.card("Close IT-1001")
    assert await office.is_open("IT-1001")
    await alice.click(card)
    await alice.waits_for("Closed IT-1001")


async def test_typed_commands_read_and_comment_on_ones_own_tickets_only(office, alice, bob):
    await office.file_ticket(alice, description="Every hour.")
    await alice.waits_for("Every hour.", await alice.dm("IT-1001"))
    await alice.card("It beeps", await alice.dm("comment IT-1001: It beeps"))
    await bob.waits_for("no ticket with that number", await bob.dm("show IT-1001"))


async def test_a_model_failure_is_explained_and_the_articles_are_shown(closed_office, alice, model):
    await closed_office.start()
    model.otherwise = error(503)
    await alice.dm("VPN won't connect")
    answer = await alice.waits_for("Quit Tunnel")
    assert "cannot reach the AI model" in answer.shown
    assert "basic mode" in answer.shown


async def test_an_outage_costs_one_wait_and_the_model_comes_back_by_itself(
    closed_office, alice, bob, model, monkeypatch
):
    monkeypatch.setattr(breaker, "SLOW_SECONDS", 0.1)
    await closed_office.start()
    back = asyncio.Event()
    model.will(["Half ", 0.2, DISCONNECT])
    model.otherwise = [back, "Back."]
    await alice.waits_for("basic mode", await alice.dm("VPN won't connect"))
    await bob.waits_for("basic mode", await bob.dm("printer badge"))
    assert "printer" not in str(model.requests)
    back.set()
    await eventually(lambda: len(model.requests) == 2)
    await asyncio.sleep(0.1)
    await bob.waits_for("Back.", await bob.dm("and now?"))


async def test_past_the_workspaces_daily_ceiling_everyone_gets_basic_mode(closed_office, alice, bob):
    await closed_office.start(daily_tokens=100)
    await alice.waits_for("OK.", await alice.dm("one"))
    assert "company has used" in (await bob.waits_for("Quit Tunnel", await bob.dm("VPN won't connect"))).shown


async def test_a_new_question_puts_its_own_article_before_the_last_topics(office, alice):
    await alice.waits_for("Quit Tunnel", await alice.dm("VPN won't connect"))
    shown = (await alice.waits_for("Hold your badge", await alice.dm("I forgot my badge at home today"))).shown
    assert "Sources: printer" in shown


async def test_commands_that_wait_together_each_get_their_card_with_their_own_words(closed_office, alice):
    office = await closed_office.start(work=False)
    await office.file_ticket(alice)
    await alice.dm("comment *IT-1001*\nIs it `fixed`?")
    await alice.dm("close *IT-1001*")
    await office.restart(openai_base_url=None)
    await alice.card("Close IT-1001")
    await alice.click(await alice.card("Comment on IT-1001"))
    await alice.waits_for("Added your comment")
    assert await office.comments("IT-1001") == ["Is it `fixed`?"]


async def test_a_greeting_gets_basic_mode_too_while_the_model_is_down(closed_office, alice, model):
    await closed_office.start()
    model.will(error(401))
    await alice.dm("help")
    assert "My tickets" in (await alice.waits_for("basic mode")).buttons


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("`my tickets`", "my_tickets"),
        ("open a ticket", "new_ticket"),
        ("I want to talk to someone", "human"),
        ("someone", ""),
        ("Is the VPN back up?", "status"),
        ("is the VPN down for everyone?", "status"),
        ("is mail working again?", "status"),
        ("Is there a way to set up the printer?", ""),
        ("close my VPN ticket", "own_ticket"),
        ("thank you so much!", "small_talk"),
        ("谢谢你好" * 45 + "x", ""),
        ("is " + "up " * 4000 + "\nx", ""),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_typed_is_recognised_and_no_pattern_runs_away(text, name):
    assert Languages(None).typed(text).name == name

"""An employee's tickets, from the first card to the receipt."""

import pytest

from bot.store.usage import usage_between
from tests.support.people import eventually
from tests.support.scripted_model import call
from tools.tickets.builtin import BuiltinDesk


async def test_a_ticket_lives_its_whole_life_through_cards(office, alice, model):
    card = await office.card_for(alice, "create_ticket", title="Laptop  will not\nboot", description="Black screen.")
    assert card.buttons == ["Open ticket", "Cancel"]
    await alice.click(card)
    await alice.waits_for("Opened IT-1001")

    await alice.click(await office.card_for(alice, "comment_on_ticket", ticket_id="IT-1001", comment="It beeps."))
    await alice.waits_for("Added your comment to IT-1001")
    await alice.click(await office.card_for(alice, "close_ticket", ticket_id="IT-1001"))
    await alice.waits_for("Closed IT-1001")
    assert not await office.is_open("IT-1001")
    await alice.click(await office.card_for(alice, "reopen_ticket", ticket_id="IT-1001"))
    await alice.waits_for("Reopened IT-1001")

    model.will([call("list_my_tickets"), call("get_ticket", ticket_id="IT-1001")], "Here it is.")
    await alice.dm("show it")
    await alice.waits_for("Here it is.")
    listed, read = (result["data"] for result in model.tool_results[-2:])
    assert [(t["id"], t["title"], t["status"]) for t in listed] == [("IT-1001", "Laptop will not boot", "open")]
    assert read["request"] == "Black screen."
    assert [comment["text"] for comment in read["comments_newest_first"]] == ["It beeps."]


@pytest.mark.parametrize("typed", ["it-1001", "#1001", "IT 1001"])
async def test_ticket_ids_are_understood_as_people_type_them(office, alice, typed):
    await office.file_ticket(alice, "VPN drops")
    card = await office.card_for(alice, "close_ticket", ticket_id=typed)
    assert "Close IT-1001" in card.shown
    assert "VPN drops" in card.shown


async def test_closed_tickets_are_listed_only_on_request(office, alice, model):
    await alice.click(await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice)))
    await alice.waits_for("Closed")
    model.will([call("list_my_tickets"), call("list_my_tickets", include_closed=True)], "Listed.")
    await alice.dm("list")
    await alice.waits_for("Listed.")
    assert [len(result["data"]) for result in model.tool_results[-2:]] == [0, 1]


async def test_closing_what_is_closed_says_so(office, alice):
    ticket = await office.file_ticket(alice)
    for receipt in "Closed IT-1001", "IT-1001 was already closed":
        await alice.click(await office.card_for(alice, "close_ticket", ticket_id=ticket))
        assert await alice.waits_for(receipt)


async def test_several_cards_from_one_turn_settle_independently(office, alice, model):
    first, second, third = [await office.file_ticket(alice) for _ in range(3)]
    model.will([call("close_ticket", ticket_id=id) for id in (first, second, third)], "Three cards.")
    await alice.dm("close them all")
    await alice.waits_for("Three cards.")
    await alice.click(await alice.card(second))
    await alice.click(await alice.card(first), "Cancel")
    await alice.waits_for(f"Closed {second}")
    await alice.waits_for("Cancelled")
    assert [await office.is_open(id) for id in (first, second, third)] == [True, False, True]
    await alice.click(await alice.card(third))
    await alice.waits_for(f"Closed {third}")


async def test_what_was_asked_for_afterwards_is_done_after_the_click(office, alice, model):
    first, _ = await office.file_ticket(alice), await office.file_ticket(alice, "Mouse")
    card = await office.card_for(alice, "close_ticket", ticket_id=first, then="show what is left")
    assert "show what is left" in card.shown
    model.will(call("list_my_tickets"), "Only IT-1002 is left.")
    await alice.click(card)
    left = await alice.waits_for("Only IT-1002 is left.", card)
    assert [ticket["title"] for ticket in model.tool_results[-1]["data"]] == ["Mouse"]
    assert "No ticket" not in left.shown


async def test_a_stale_click_days_later_neither_repeats_what_was_asked_for_nor_counts_again(office, alice, model):
    card = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.", then="say goodbye")
    stale = card.snapshot()
    model.will("Goodbye.")
    await alice.click(card)
    await alice.waits_for("Goodbye.")
    await office.idle()
    await office.redis.delete(*await office.redis.keys("deskhand:seen:*"))
    updates = len(office.calls("chat.update"))
    await alice.click(stale)
    await eventually(lambda: len(office.calls("chat.update")) > updates)
    await office.idle()
    assert len(model.requests) == 3
    assert [usage.kind async for usage in usage_between(office.redis, 0)].count("ticket") == 1


@pytest.mark.parametrize(("then", "button"), [(None, "Close ticket"), ("show what is left", "Cancel")])
async def test_otherwise_the_receipt_ends_it_with_no_model_call(office, alice, model, then, button):
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice), then=then)
    await alice.click(card, button)
    await alice.waits_for("Cancelled" if then else "Closed")
    await office.idle()
    assert len(model.requests) == 2


async def test_cards_receipts_and_errors_follow_the_slack_locale(office, model):
    wei = office.hire("Wei", locale="zh-CN")
    card = await office.card_for(wei, "close_ticket", ticket_id=await office.file_ticket(wei))
    assert card.buttons == ["关闭工单", "取消"]
    await wei.click(card)
    await wei.waits_for("已关闭 IT-1001")
    await wei.dm("长" * 13_000)
    await wei.waits_for("我最多能读")


async def test_a_language_without_a_file_gets_english(office):
    jo = office.hire("Jo", locale="pt-BR")
    assert (await office.card_for(jo, "create_ticket", title="a", description="b")).buttons[0] == "Open ticket"


async def test_a_ticket_that_the_system_did_not_record_as_theirs_is_no_plain_success(office, alice, monkeypatch):
    real = BuiltinDesk.create

    async def ownerless(*arguments):
        return (await real(*arguments)).model_copy(update={"owners": frozenset()})

    monkeypatch.setattr(BuiltinDesk, "create", ownerless)
    await alice.click(await office.card_for(alice, "create_ticket", title="a", description="b"))
    assert await alice.waits_for("did not record it as yours")

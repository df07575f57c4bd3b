"""The everyday tools inside a conversation."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.store.usage import usage_between
from tests.support.people import eventually
from tests.support.scripted_model import call, error


@pytest.fixture
async def searches(closed_office):
    asked = []

    async def search(request):
        asked.append(request.query.get("q") or (await request.post())["q"])
        return web.json_response(
            {"results": [{"title": "Museum", "url": "https://museum.example/", "content": "Dry."}]}
        )

    app = web.Application()
    app.router.add_route("*", "/search", search)
    async with TestServer(app) as server:
        await closed_office.start(searxng_url=str(server.make_url("")))
        yield asked


async def test_a_chain_searches_the_web_and_notes_the_result_and_code_reports_both(searches, alice, model):
    model.will(
        call("search_web", query="indoor venues"), call("add_note", note="Museum"), "See https://museum.example/"
    )
    await alice.dm("find an indoor venue and note it")
    shown = (await alice.waits_for("See https://museum.example/")).shown
    assert "not company guidance" in shown
    assert "Saved a note: Museum" in shown


async def test_words_do_not_leave_the_company_once_a_conversation_holds_private_results(searches, alice, bob, model):
    model.will(call("list_my_tickets"), "None.", call("search_web", query="her ticket"), "Cannot.")
    await alice.waits_for("None.", await alice.dm("my tickets"))
    await alice.waits_for("Cannot.", await alice.dm("search for it"))
    assert (model.tool_results[-1]["error"], searches) == ("permission_denied", [])
    assert "search_web" not in model.tool_names
    await bob.waits_for("OK.", await bob.dm("hello"))
    assert "search_web" in model.tool_names


async def test_a_note_is_reported_and_remembered_though_the_model_then_fails(office, alice, model):
    model.will(call("add_note", note="Buy a dock"), *[error(503)] * 3)
    await alice.dm("remember to buy a dock")
    assert "Saved a note: Buy a dock" in (await alice.waits_for("cannot reach")).shown
    assert "add_note" in await office.redis.get(*await office.redis.keys("deskhand:history:*"))


async def test_tokens_spent_before_the_model_fails_are_in_the_usage_record(office, alice, model):
    model.will(call("get_current_time"), *[error(503)] * 3)
    await alice.waits_for("cannot reach", await alice.dm("how late is the office open"))
    assert [usage.tokens async for usage in usage_between(office.redis, 0)] == [110]


async def test_a_rerun_adds_one_note_and_deleting_it_takes_a_click(office, alice, model):
    model.will(call("add_note", note="Buy a cable"), [asyncio.Event()], call("add_note", note="buy a cable."), "Noted.")
    await alice.dm("note: buy a cable")
    await eventually(lambda: len(model.requests) == 2)
    await office.restart()
    await alice.waits_for("Noted.")
    model.will(call("list_notes"), "One.")
    await alice.waits_for("One.", await alice.dm("my notes?"))
    assert str(model.tool_results[-1]).lower().count("buy a cable") == 1
    card = await office.card_for(alice, "delete_note", note_id=1)
    assert "Buy a cable" in card.shown
    await alice.click(card)
    await alice.waits_for("Done.")

"""Every limit holds, and hitting one gets a clear reply."""

import asyncio
import itertools
import json

from tests.support.people import eventually
from tests.support.scripted_model import call


async def test_the_last_round_offers_no_tools_and_yields_an_answer(office, alice, model):
    queries = itertools.count()
    model.otherwise = lambda body: call("search_kb", query=f"q{next(queries)}") if "tools" in body else "My best."
    await alice.dm("dig")
    await alice.waits_for("My best.")
    assert len(model.requests) == 6


async def test_a_model_that_never_stops_calling_gets_no_more_run(office, alice, model):
    model.otherwise = call("create_ticket", title="a", description="b")
    await alice.dm("go")
    await office.idle()
    assert sum(bool(message.buttons) for message in alice.sees()) == 1
    assert len(model.requests) == 6


async def test_repeated_identical_calls_are_refused(office, alice, model):
    model.will(*[call("list_my_tickets")] * 3, "Stopping.")
    await alice.dm("go")
    await alice.waits_for("Stopping.")
    assert [result["ok"] for result in model.tool_results] == [True, True, False]


async def test_one_round_cannot_flood_a_thread_with_cards(office, alice, model):
    model.will([call("create_ticket", title=f"t{n}", description="d") for n in range(30)], "Enough.")
    await alice.dm("go")
    await alice.waits_for("Enough.")
    assert sum(bool(message.buttons) for message in alice.sees()) == 10


async def test_a_turn_has_a_time_limit(closed_office, alice, model):
    await closed_office.start(turn_seconds=0.3)
    model.will(["Thinking ", asyncio.Event()])
    await alice.dm("go")
    await alice.waits_for("took too long")
    await eventually(lambda: model.hung_up)


async def test_a_huge_result_is_shortened(office, alice, model):
    await office.file_ticket(alice, description="word " * 50_000)
    model.will(call("get_ticket", ticket_id="1001"), "Long.")
    await alice.dm("read it")
    await alice.waits_for("Long.")
    assert len(json.dumps(model.tool_results)) < 17_000


async def test_a_persons_message_rate_is_limited_and_nobody_elses(closed_office, alice, bob, model):
    office = await closed_office.start(messages_per_minute=3)
    office.workspace.advance(61 - office.workspace.now() % 60)
    for number in range(4):
        await alice.dm(f"question {number}")
        await office.idle()
    await alice.waits_for("more than 3 messages in a minute")
    await bob.waits_for("OK.", await bob.dm("hello"))
    office.workspace.advance(60)
    await alice.waits_for("OK.", await alice.dm("hello again"))


async def test_a_persons_daily_tokens_are_limited(closed_office, alice, bob, model):
    await closed_office.start(daily_tokens_per_person=100)
    await alice.waits_for("OK.", await alice.dm("one"))
    await alice.waits_for("today's allowance", await alice.dm("two"))
    await bob.waits_for("OK.", await bob.dm("one"))
    assert len(model.requests) == 2


async def test_the_rounds_before_a_move_count_too(closed_office, alice, model):
    office = await closed_office.start(daily_tokens_per_person=100)
    model.will(call("list_my_tickets"))
    await alice.mention(office.help, "my tickets")
    assert await alice.waits_for("today's allowance", alice.dm_channel)

"""Old turns fold into a summary, and a long thread stays the same size."""

import asyncio

import pytest

from tests.support.people import eventually
from tests.support.scripted_model import call, error

FILLER = "Some words about it. " * 15
OVERFLOW = error(400, {"error": {"code": "context_length_exceeded", "message": "too long"}})


def answers(summary, length=1):
    return lambda request: FILLER * length if "tools" in request else summary


async def stored(office, text):
    return text in str(await office.redis.mget(await office.redis.keys("deskhand:history:*")))


async def talk(office, turns):
    for number in range(turns):
        await office.alice.dm(f"question {number}")
        await office.idle()


@pytest.mark.parametrize("summary", ["She rebooted twice.", error(400)])
async def test_ticket_numbers_and_open_cards_survive_whether_or_not_summarising_works(
    closed_office, alice, model, summary
):
    office = await closed_office.start(history_tokens=600)
    await office.file_ticket(alice)
    await office.card_for(alice, "comment_on_ticket", ticket_id="1001", comment="Any news?")
    model.otherwise = answers(summary)
    await talk(office, 10)
    prompt = str([request for request in model.requests if "tools" in request][-1]["messages"])
    assert "question 0" not in prompt
    assert "Tickets discussed: IT-1001" in prompt
    assert "Any news?" in prompt
    assert ("She rebooted twice." in prompt) is isinstance(summary, str)


@pytest.mark.parametrize("folded", [True, False])
async def test_they_survive_an_overflow_too(closed_office, alice, model, folded):
    office = await closed_office.start(history_tokens=900 if folded else 9000)
    await office.file_ticket(alice)
    await office.card_for(alice, "comment_on_ticket", ticket_id="1001", comment="Any news?")
    model.otherwise = answers("She rebooted twice.")
    await talk(office, 9)
    if folded:
        await eventually(lambda: stored(office, "She rebooted twice."))
    overflows = [OVERFLOW]
    model.otherwise = lambda request: overflows.pop() if overflows and "tools" in request else "She rebooted twice."
    await alice.waits_for("She rebooted twice.", await alice.dm("and now?"))
    prompt = str([request for request in model.requests if "tools" in request][-1]["messages"])
    assert "question 0" not in prompt
    assert "Tickets discussed: IT-1001" in prompt
    assert "Any news?" in prompt
    assert ("She rebooted twice." in prompt) is folded


async def test_a_small_model_does_not_overflow_at_every_turn(office, model):
    def too_long(request):
        return "tools" in request and len(str(request["messages"][1:])) > 7000

    model.otherwise = lambda request: OVERFLOW if too_long(request) else answers("A summary.", 3)(request)
    await talk(office, 20)
    assert 1 <= sum(map(too_long, model.requests)) <= 2


@pytest.mark.parametrize(("turns", "image"), [(8, True), (1, False)])
async def test_an_overflow_that_the_history_did_not_cause_leaves_it_its_room(office, alice, model, turns, image):
    model.otherwise = answers("A summary.", 3 if image else 1)
    await talk(office, turns)
    model.will(OVERFLOW, "Managed.")
    files = [office.slack.upload("error.png", b"pixels", "image/png")] * image
    await alice.waits_for("Managed.", await alice.dm("and this?", files=files))
    await talk(office, 3)
    assert model.last_prompt.count("question 0") == 2


async def test_a_turn_larger_than_the_budget_pushes_out_nothing_unsummarised(closed_office, alice, model):
    office = await closed_office.start(history_tokens=600)
    model.otherwise = lambda request: "OK." if "tools" in request else f"Twice: {'rebooted' in str(request)}."
    await alice.waits_for("OK.", await alice.dm("I rebooted twice"))
    await alice.dm(FILLER * 10)
    await eventually(lambda: stored(office, "Twice: True."))


async def test_nobody_waits_for_a_summary(closed_office, alice, model):
    office = await closed_office.start(history_tokens=600)
    model.otherwise = answers([asyncio.Event()])
    await talk(office, 8)
    assert sum("tools" not in request for request in model.requests) == 1
    assert len(alice.sees()) == 8


async def test_old_tool_results_shrink_before_any_turn_goes(closed_office, alice, model):
    office = await closed_office.start(history_tokens=3000)
    await office.file_ticket(alice, description="word " * 1150)
    model.will(call("get_ticket", ticket_id="1001"), "Read.")
    model.otherwise = answers([asyncio.Event()])
    await alice.waits_for("Read.", await alice.dm("the first question"))
    await talk(office, 3)
    prompt = str([request for request in model.requests if "tools" in request][-1]["messages"][1:])
    assert "the first question" in prompt
    assert len(prompt) < 2500


async def test_prompt_and_storage_stay_flat(closed_office, model):
    office = await closed_office.start(history_tokens=600, messages_per_minute=1000, streams_per_minute=0)
    model.otherwise = answers("A summary.")
    await talk(office, 40)
    await eventually(lambda: any("A summary." in str(request) for request in model.requests))
    sizes = [len(str(request["messages"])) for request in model.requests if "tools" in request]
    assert max(sizes[20:]) < 1.2 * max(sizes[:20])
    assert await office.redis.strlen((await office.redis.keys("deskhand:history:*"))[0]) < 4000

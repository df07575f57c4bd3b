"""How an answer reaches Slack, whatever Slack does."""

import asyncio

import pytest

from bot.playground.faults import Fault
from tests.support.people import eventually


async def held_answer(office, first="Step one. ", rest="Step two."):
    """The person sees `first` streaming. The rest follows when the returned event is set."""
    release = asyncio.Event()
    office.model.will([first, release, rest])
    await office.alice.mention(office.help, "how?")
    await eventually(lambda: any(m.streaming and first.strip() in m.shown for m in office.alice.sees()))
    return release


async def all_she_sees(office, ending="Step two."):
    await office.alice.waits_for(ending)
    await office.idle()
    return [(message.shown, message.streaming) for message in office.alice.sees()]


WHOLE = [("Step one. Step two.", False)]


async def test_an_answer_streams_in(office):
    (await held_answer(office)).set()
    assert await all_she_sees(office) == WHOLE
    assert office.calls("chat.postMessage") == []


async def test_appends_are_coalesced(office, alice, model):
    model.will([piece for number in range(60) for piece in (f"word{number} ", 0.02)])
    await alice.dm("go")
    assert (await alice.waits_for("word59")).shown.split() == [f"word{number}" for number in range(60)]
    assert 1 <= len(office.calls("chat.appendStream")) <= 4


async def test_workers_share_one_stream_budget_and_then_post_plainly(closed_office, alice, model):
    for _ in range(2):
        await closed_office.start(streams_per_minute=3)
    model.otherwise = ["Step one. ", 0.2, "Step two."]
    for asked in [await alice.mention(closed_office.help, f"question {n}") for n in range(8)]:
        await alice.waits_for("Step one. Step two.", asked)
    assert (len(closed_office.calls("chat.startStream")), len(closed_office.calls("chat.postMessage"))) == (3, 5)


@pytest.mark.parametrize(
    "fault", ["channel_type_not_supported", Fault.RATE_LIMIT, Fault.SERVER_ERROR, Fault.DROP_BEFORE, Fault.DROP_AFTER]
)
async def test_a_stream_that_does_not_start_cleanly_still_ends_as_one_whole_answer(office, alice, model, fault):
    office.slack.fail("chat.startStream", fault)
    model.will(["Step one. ", 0.1, "Step two."])
    await alice.dm("how?")
    assert await all_she_sees(office) == WHOLE


@pytest.mark.parametrize("fault", [Fault.RATE_LIMIT, Fault.DROP_BEFORE, Fault.DROP_AFTER])
async def test_a_failed_append_neither_loses_nor_doubles_text(office, alice, model, fault):
    office.slack.fail("chat.appendStream", fault)
    release = asyncio.Event()
    model.will(["Step ", 0.1, "one. ", release, "Step two."])
    await alice.dm("how?")
    await eventually(lambda: office.calls("chat.appendStream"))
    release.set()
    assert await all_she_sees(office) == WHOLE


@pytest.mark.parametrize("fault", [Fault.RATE_LIMIT, Fault.SERVER_ERROR, Fault.DROP_AFTER])
async def test_a_failed_stop_neither_loses_nor_doubles_text(office, fault):
    office.expects_refusals = fault is Fault.DROP_AFTER
    office.slack.fail("chat.stopStream", fault)
    (await held_answer(office)).set()
    assert await all_she_sees(office) == WHOLE


@pytest.mark.parametrize("edit_fault", [None, "block_mismatch"])
async def test_a_stream_that_slack_expired_is_completed_by_edit_or_new_message(office, edit_fault):
    office.expects_refusals = True
    release = await held_answer(office)
    office.workspace.advance(301)
    if edit_fault:
        office.slack.fail("chat.update", edit_fault)
    release.set()
    assert await all_she_sees(office) == WHOLE


@pytest.mark.parametrize("fault", [Fault.RATE_LIMIT, Fault.SERVER_ERROR, Fault.DROP_BEFORE, Fault.DROP_AFTER])
async def test_a_post_is_never_resent_blind_nor_lost(closed_office, alice, model, fault):
    office = await closed_office.start(streams_per_minute=0)
    office.slack.fail("chat.postMessage", fault)
    model.will("Step one. Step two.")
    await alice.dm("how?")
    assert await all_she_sees(office) == WHOLE


async def test_an_answer_waits_out_a_slack_outage_without_asking_the_model_again(closed_office, alice, model):
    office = await closed_office.start(streams_per_minute=0, lease_seconds=1)
    office.slack.fail("chat.postMessage", Fault.SERVER_ERROR, times=4)
    model.will("Step one. Step two.")
    await alice.dm("how?")
    assert await all_she_sees(office) == WHOLE
    assert len(model.requests) == 1


async def test_an_answer_that_the_channel_refuses_goes_to_the_dm(closed_office, alice):
    office = await closed_office.start(streams_per_minute=0)
    office.slack.fail("chat.postMessage", "restricted_action_thread_locked", times=2)
    await alice.mention(office.help, "how?")
    assert await alice.waits_for("OK.", alice.dm_channel)


async def test_a_long_answer_is_split_without_breaking_its_code(office, alice, model):
    lines = [f"echo line {number} of the script" for number in range(1000)]
    model.will(["Run this:\n\n", 0.1, "```sh\n" + "\n".join(lines) + "\n```\n\nThe end."])
    await alice.dm("script please")
    parts = [shown for shown, _ in await all_she_sees(office, "The end.")]
    assert len(parts) > 2
    assert all(part.count("```") == 2 for part in parts)
    assert [line for part in parts for line in part.splitlines() if line.startswith("echo")] == lines


async def test_markdown_that_slack_refuses_is_shown_as_plain_text(closed_office, alice):
    office = await closed_office.start(streams_per_minute=0)
    office.slack.fail("chat.postMessage", "invalid_blocks", None, lambda call: call["blocks"][0]["type"] == "markdown")
    assert await alice.waits_for("OK.", await alice.mention(office.help, "how?"))

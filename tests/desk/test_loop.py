"""The tool loop, as the model and the person see it."""

import asyncio

import pytest

from tests.support.people import eventually
from tests.support.scripted_model import call, chunk, error, finish, raw
from tools.tickets.builtin import BuiltinDesk


async def outcome_of(office, step):
    office.model.will(step, "Told.")
    await office.alice.dm("go")
    await office.alice.waits_for("Told.")
    return office.model.tool_results


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (call("delete_everything"), "unknown_tool"),
        (call("get_ticket"), "invalid_arguments"),
        (call("get_ticket", "{broken"), "invalid_arguments"),
        (call("get_ticket", ticket_id=1001), "invalid_arguments"),
        (call("search_kb", query="vpn", top_k=6), "invalid_arguments"),
        (call("create_ticket", title=" ", description="d"), "invalid_arguments"),
        (call("get_ticket", ticket_id="IT-9999"), "not_found"),
    ],
)
async def test_a_bad_call_goes_back_to_the_model_with_a_stable_code(office, step, code):
    (result,) = await outcome_of(office, step)
    assert (result["ok"], result["error"]) == (False, code)


async def test_a_call_that_was_cut_off_never_runs_even_if_it_parses(office, alice):
    (result,) = await outcome_of(office, [call("create_ticket", title="a", description="b"), finish("length")])
    assert "cut off" in result["message"]
    assert not any(message.buttons for message in alice.sees())


async def test_reads_run_side_by_side(office, monkeypatch):
    both = asyncio.Barrier(2)

    async def meet(*_):
        await both.wait()
        return []

    monkeypatch.setattr(BuiltinDesk, "tickets", meet)
    results = await outcome_of(office, [call("list_my_tickets"), call("list_my_tickets", include_closed=True)])
    assert [result["ok"] for result in results] == [True, True]


async def test_a_slow_tool_is_really_cancelled(closed_office, monkeypatch):
    cancelled = []

    async def hang(*_):
        try:
            await asyncio.sleep(60)
        except asyncio.CancelledError:
            cancelled.append(True)
            raise

    monkeypatch.setattr(BuiltinDesk, "tickets", hang)
    (result,) = await outcome_of(await closed_office.start(tool_seconds=0.1), call("list_my_tickets"))
    assert result["error"] == "tool_timeout"
    assert cancelled == [True]


async def test_a_crashing_tool_tells_the_model_nothing_of_its_exception(office, monkeypatch):
    async def crash(*_):
        raise RuntimeError("password=hunter2")

    monkeypatch.setattr(BuiltinDesk, "tickets", crash)
    (result,) = await outcome_of(office, call("list_my_tickets"))
    assert result == {"ok": False, "error": "tool_failed", "message": "The tool failed."}


async def test_text_before_and_after_a_tool_is_one_reply(office, alice, model):
    model.will(["Let me look.", call("search_kb", query="vpn")], "Quit Tunnel.")
    await alice.dm("vpn?")
    await alice.waits_for("Quit Tunnel.")
    assert [message.shown for message in alice.sees()] == ["Let me look.\n\nQuit Tunnel."]


async def test_overflow_drops_old_turns_and_the_turn_succeeds(office, alice, model):
    await alice.dm("the word is heron")
    await alice.waits_for("OK.")
    model.will(error(400, {"error": {"code": "context_length_exceeded", "message": "too long"}}), "Managed.")
    await alice.dm("and now?")
    await alice.waits_for("Managed.")
    assert "heron" not in model.last_prompt


async def test_a_call_that_the_provider_rejects_is_asked_for_once_more(office, alice, model):
    model.will(error(400, {"error": {"code": "tool_use_failed", "message": "bad call"}}), "Second time lucky.")
    await alice.dm("go")
    assert await alice.waits_for("Second time lucky.")


async def test_an_answer_that_was_cut_short_says_so(office, alice, model):
    model.will(["Step one is", finish("length")])
    await alice.dm("go")
    assert "cut short" in (await alice.waits_for("Step one is")).shown


async def test_a_model_that_says_nothing_after_a_card_is_no_failure(office, alice, model):
    model.will(call("create_ticket", title="a", description="b"), "")
    await alice.dm("go")
    await alice.waits_for("Please check the card")


async def test_reasoning_fields_survive_an_approval_and_are_never_shown(office, alice, model):
    await office.file_ticket(alice)
    function = {"name": "close_ticket", "arguments": '{"ticket_id": "IT-1001", "then": "say goodbye"}'}
    signature = {"google": {"thought_signature": "c2lnbmVk"}}
    calls = [{"index": 0, "id": "x", "function": function, "extra_content": signature}]
    model.will(raw([chunk("tool_calls", reasoning_content="secret musing", tool_calls=calls)]), "Waiting.", "Bye.")
    await alice.dm("close it")
    await alice.waits_for("Waiting.")
    await alice.click(await alice.card())
    await alice.waits_for("Bye.")
    (sent_back,) = [message for message in model.requests[-1]["messages"] if message.get("tool_calls")]
    assert sent_back["reasoning_content"] == "secret musing"
    assert sent_back["tool_calls"][0]["extra_content"] == signature
    assert "musing" not in alice.transcript()


async def test_openai_is_told_not_to_store(office, alice, model):
    await alice.dm("hi")
    await eventually(lambda: model.requests)
    assert model.requests[0]["store"] is False


async def test_schemas_carry_no_lengths_which_llama_cpp_fails_on_but_lengths_are_enforced(office, model):
    (result,) = await outcome_of(office, call("create_ticket", title="t" * 161, description="d"))
    assert "160" in result["message"]
    assert "Length" not in str(model.requests[0]["tools"])


async def test_a_call_written_as_text_is_not_shown_as_an_answer(office, alice, model):
    model.will('<tool_call>{"name": "list_my_tickets"}</tool_call>')
    await alice.dm("go")
    assert "tool_call" not in (await alice.waits_for("could not work out")).shown


async def test_a_silent_model_costs_only_the_set_wait(closed_office, alice, model):
    await closed_office.start(model_wait_seconds=0.2)
    model.will(["So ", asyncio.Event()])
    await alice.dm("go")
    assert await alice.waits_for("basic mode")

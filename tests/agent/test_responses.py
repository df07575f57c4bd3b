"""The Responses API gives the same completions, and a stored thread survives a change of model or API."""

import asyncio
import json
from dataclasses import replace

import pytest

from bot.agent.model import Message, ModelError
from bot.agent.responses import ResponsesModel
from bot.errors import SetupError
from bot.settings import Settings
from bot.wiring.model import open_model
from tests.support.chat import HELLO, calls_of, connected, results
from tests.support.scripted_model import call, error, event, finish, raw
from tests.support.scripted_responses import faults
from tests.support.shared import each_shared

COMPLETED = {"type": "response.completed", "response": {}}
REASONING = {"include": ["reasoning.encrypted_content"]}
LOW = {"reasoning": {"effort": "low"}}


@pytest.fixture
async def chat():
    async with connected("gpt-6-astra", client=ResponsesModel) as chat:
        yield chat


def stream(*events):
    return raw(b"".join(map(event, events)))


def done(**item):
    return {"type": "response.output_item.done", "item": item}


def said(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return done(type="message", id="msg_1", role="assistant", status="completed", content=content)


def kinds(request):
    return [item.get("type") or item["role"] for item in request["input"][2:]]


@pytest.mark.parametrize("path", each_shared("model-streams/responses/*.sse"))
async def test_a_recorded_stream_parses_to_its_expected_value_and_is_replayed_as_it_came(chat, path):
    expected = json.loads(path.with_suffix(".expected.json").read_bytes())
    if "error" in expected:
        with pytest.raises(ModelError, match="quota"):
            await chat.answer_to(raw(path.read_bytes()))
        return

    completion = await chat.answer_to(raw(path.read_bytes()))

    assert calls_of(completion) == [(c["name"], c["arguments"]) for c in expected["tool_calls"]]
    assert completion.message.text == "".join(chat.shown) == expected["text"]
    assert (completion.finish_reason, completion.cut_off) == (expected["finish_reason"], False)
    await chat.ask(HELLO, completion.message, *results(completion.message))
    events = [json.loads(line[5:]) for line in path.read_text().splitlines() if line.startswith("data:")]
    assert chat.sent["input"][2:-1] == [e["item"] for e in events if e["type"] == "response.output_item.done"]
    assert chat.sent["input"][-1]["call_id"] == expected["tool_calls"][0]["id"]


async def test_a_round_goes_back_in_order_with_its_reasoning_and_phase(chat):
    first = await chat.answer_to(["Looking.", call("get_ticket", ticket_id="IT-1"), call("get_ticket")])
    shortened = [replace(result, text='"shortened"') for result in results(first.message)]
    await chat.ask(HELLO, first.message, *shortened)

    assert (first.prompt_tokens, first.completion_tokens) == (100, 10)
    assert kinds(chat.sent) == ["reasoning", "message", *["function_call"] * 2, *["function_call_output"] * 2]
    assert chat.sent["input"][3]["phase"] == "commentary"
    assert (chat.server.tool_results, chat.server.tool_names) == (["shortened"] * 2, ["get_ticket"])


@pytest.mark.parametrize("change", [{"calls": ()}, {"calls": (), "text": "Edited."}])
async def test_a_message_that_the_program_changed_goes_back_as_it_now_is(chat, change):
    message = replace((await chat.answer_to(["Looking.", call("get_ticket")])).message, **change)
    await chat.ask(HELLO, message, HELLO)
    assert chat.sent["input"][2:-1] == [{"role": "assistant", "content": message.text}]


async def test_reasoning_that_nothing_follows_is_not_replayed(chat):
    thought = done(type="reasoning", id="rs_1", summary=[], encrypted_content="abc")
    await chat.ask(HELLO, (await chat.answer_to(stream(said("Hi"), thought, COMPLETED))).message, HELLO)
    assert kinds(chat.sent) == ["assistant", "user"]


async def test_reasoning_that_came_without_its_content_is_not_replayed():
    async with connected("helpdesk", client=ResponsesModel) as chat:
        asked = (await chat.answer_to(call("get_ticket"))).message
        await chat.ask(HELLO, asked, *results(asked))
    assert kinds(chat.sent) == ["function_call", "function_call_output"]


async def test_reasoning_that_the_provider_cannot_decrypt_is_left_out(chat):
    message = (await chat.ask()).message
    chat.server.will(error(400, {"error": {"code": "invalid_encrypted_content"}}), "Fine.")
    assert (await chat.ask(HELLO, message, HELLO)).message.text == "Fine."
    assert kinds(chat.sent) == ["assistant", "user"]


async def test_a_refusal_with_nothing_to_leave_out_is_not_retried(chat):
    with pytest.raises(ModelError, match="rejected"):
        await chat.answer_to(error(401))
    assert len(chat.server.requests) == 1


async def test_a_malformed_call_does_not_spoil_later_requests(chat):
    asked = (await chat.answer_to(call("a.b", '{"x": '))).message
    await chat.ask(HELLO, asked, *results(asked))
    assert (asked.calls[0].arguments, chat.sent["input"][3]["arguments"]) == ('{"x": ', "{}")


async def test_messages_are_set_apart_and_shown_even_if_they_came_whole(chat):
    delta = {"type": "response.output_text.delta", "delta": "One."}
    completion = await chat.answer_to(stream(delta, said("One."), said("Two."), COMPLETED))
    assert completion.message.text == "".join(chat.shown) == "One.\n\nTwo."


@pytest.mark.parametrize(("ending", "reason"), [(finish("length"), "max_output_tokens"), (raw(b""), None)])
async def test_a_stream_that_does_not_complete_is_cut_off(chat, ending, reason):
    completion = await chat.answer_to([call("get_ticket"), ending])
    assert (completion.cut_off, completion.finish_reason) == (True, reason)
    await chat.ask(HELLO, completion.message, *results(completion.message))


async def test_a_server_that_stays_open_after_the_end_is_not_waited_for(chat):
    async with asyncio.timeout(5):
        assert (await chat.answer_to([stream(said("Hi"), COMPLETED), asyncio.Event()])).message.text == "Hi"


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        (stream({"type": "error", "code": "context_length_exceeded", "message": ""}), "overflow"),
        (stream({"type": "response.failed", "response": {"error": {"code": "insufficient_quota"}}}), "quota"),
        (stream({"type": "response.failed", "response": {"error": None}}), "unavailable"),
        (stream({"type": "response.output_item.done"}), "unavailable"),
        (["Well,", finish("content_filter")], "filtered"),
    ],
)
async def test_a_failure_inside_the_stream_is_named(chat, step, kind):
    with pytest.raises(ModelError, match=kind):
        await chat.answer_to(step)


async def test_images_are_sent_as_parts(chat):
    await chat.ask(Message("user", "See?", images=("data:image/png;base64,AAAA",)))
    assert (chat.server.images, chat.server.last_prompt) == (["data:image/png;base64,AAAA"], "Be brief.\nSee?")


@pytest.mark.parametrize(
    ("name", "url", "expected"),
    [
        ("gpt-6-astra", "https://api.openai.com/v1", REASONING | LOW | {"prompt_cache_key": "deskhand"}),
        ("openai/gpt-6.1-sol", None, REASONING | LOW),
        ("gpt-5.5-pro", None, REASONING),
        ("gpt-4.1", None, {}),
    ],
)
async def test_each_model_gets_only_the_parameters_that_it_takes(name, url, expected):
    async with connected(name, as_if_at=url, client=ResponsesModel) as chat:
        await chat.ask(tools=[])
    assert chat.sent == {"model": name, "input": chat.sent["input"], "stream": True, "store": False, **expected}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda body: body.pop("store"),
        lambda body: body.update(reasoning_effort="none"),
        lambda body: body["tools"][0].pop("strict"),
        lambda body: body["input"][1].update(tool_calls=[]),
        lambda body: body["input"].pop(),
    ],
)
async def test_the_scripted_server_refuses_what_a_real_one_would(chat, spoil):
    asked = (await chat.answer_to(call("get_ticket"))).message
    await chat.ask(HELLO, asked, *results(asked))
    spoil(chat.sent)
    assert faults(chat.sent, {})


@pytest.mark.parametrize("name", ["gpt-6-astra", "gpt-6.1-sol", "gpt-6.2-astra"])
async def test_a_model_that_takes_tools_only_on_responses_is_refused_on_chat(name):
    settings = Settings(_env_file=None, model_name=name, openai_base_url="http://127.0.0.1:9/v1")
    with pytest.raises(SetupError, match="MODEL_API=responses"):
        async with open_model(settings):
            pass


async def test_a_thread_survives_each_change_of_api_or_model(closed_office, alice, model):
    office = closed_office
    ticket = await office.file_ticket(alice)
    changes = [
        ("chat", "gpt-6-luna"),
        *[("responses", "gpt-6-luna")] * 2,
        ("responses", "gpt-6-astra"),
        ("chat", "gpt-6-luna"),
    ]
    thread, replayed = None, []
    for turn, (api, name) in enumerate(changes):
        await office.restart(model_api=api, model_name=name)
        model.will(call("get_ticket", ticket_id=ticket), f"Answer {turn}.")
        asked = await alice.dm("And now?", thread=thread)
        thread = thread or asked
        await alice.waits_for(f"Answer {turn}.", thread)
        await office.idle()

        assert [result["ok"] for result in model.tool_results] == [True] * (turn + 1)
        assert all(f"Answer {earlier}." in model.last_prompt for earlier in range(turn))
        replayed.append(json.dumps(model.requests[-1]).count('"encrypted_content"'))
    assert replayed == [0, 1, 3, 1, 0]
    assert len(model.requests) == 2 * len(changes)

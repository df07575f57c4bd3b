"""Streams in every provider's dialect come out as the same kind of completion."""

import asyncio
import json
import re

import pytest

from bot.agent.model import ModelError
from tests.support.chat import HELLO, calls_of, connected, part, results
from tests.support.scripted_model import DONE, call, chunk, event, finish, raw
from tests.support.shared import each_shared, shared


@pytest.fixture
async def chat():
    async with connected() as chat:
        yield chat


def calling(*parts):
    return raw([*(chunk(tool_calls=[one]) for one in parts), chunk("stop")])


@pytest.mark.parametrize("path", each_shared("model-streams/*.sse"))
async def test_a_recorded_stream_parses_to_its_expected_value(chat, path):
    expected = json.loads(path.with_suffix(".expected.json").read_bytes())
    if "error" in expected:
        with pytest.raises(ModelError, match="bad_call"):
            await chat.answer_to(raw(path.read_bytes()))
        assert "".join(chat.shown) == expected["text"]
        return

    completion = await chat.answer_to(raw(path.read_bytes()))

    wanted = [(c["name"], re.sub("^(null)?$", "{}", c["arguments"])) for c in expected["tool_calls"]]
    assert calls_of(completion) == wanted
    assert completion.message.text == "".join(chat.shown) == expected["text"]
    assert completion.finish_reason == expected["finish_reason"]
    assert completion.cut_off == (expected["finish_reason"] == "length")
    if "reasoning_content" in completion.message.echo:
        assert completion.message.echo["reasoning_content"] == expected["reasoning"]
    await chat.ask(HELLO, completion.message, *results(completion.message), HELLO)


async def test_recorded_reasoning_details_are_joined_and_keep_their_late_signature(chat):
    path = shared("model-streams/openrouter-reasoning-details-tool-call.sse")
    completion = await chat.answer_to(raw(path.read_bytes()))

    [block] = completion.message.echo["reasoning_details"]
    assert block["text"] == json.loads(path.with_suffix(".expected.json").read_bytes())["reasoning"]
    assert f'"signature":"{block["signature"]}"' in path.read_text()


async def test_encrypted_reasoning_blocks_stay_apart(chat):
    blocks = [{"type": "reasoning.encrypted", "data": data, "index": 0} for data in "ab"]
    completion = await chat.answer_to(raw([chunk(reasoning_details=[block]) for block in blocks]))
    assert completion.message.echo == {"reasoning_details": blocks}


async def test_text_is_handed_on_before_the_stream_ends(chat):
    seen = asyncio.Event()
    chat.server.will(["First.", seen, " Second."])
    async with asyncio.timeout(5):
        completion = await chat.model.complete("Be brief.", [HELLO], [], lambda _: seen.set())
    assert completion.message.text == "First. Second."


async def test_two_calls_that_both_carry_index_zero_stay_apart(chat):
    stream = calling(
        part(0, "a", name="one", arguments='{"x":'),
        part(0, arguments="1}"),
        part(0, "b", name="two", arguments='{"y":'),
        part(0, arguments="2}"),
    )
    assert calls_of(await chat.answer_to(stream)) == [("one", '{"x":1}'), ("two", '{"y":2}')]


async def test_another_name_starts_a_new_call_even_without_an_id(chat):
    stream = calling(part(0, name="one", arguments="{}"), part(0, name="two", arguments="{}"))
    assert calls_of(await chat.answer_to(stream)) == [("one", "{}"), ("two", "{}")]


async def test_broken_arguments_are_never_replaced_by_empty_ones(chat):
    assert calls_of(await chat.answer_to(call("one", '{"x": '))) == [("one", '{"x": ')]


async def test_calls_count_without_index_or_id_and_despite_a_plain_stop(chat):
    completion = await chat.answer_to(calling(*[part(name="one", arguments="{}")] * 2))

    assert calls_of(completion) == [("one", "{}"), ("one", "{}")]
    assert not completion.cut_off
    assert len({c.id for c in completion.message.calls if re.fullmatch("[A-Za-z0-9]{9}", c.id)}) == 2


@pytest.mark.parametrize("order", [1, -1])
async def test_a_signature_in_a_delta_of_its_own_joins_its_call(chat, order):
    signature = {"extra_content": {"google": {"thought_signature": "abc"}}}
    completion = await chat.answer_to(calling(*[part(None, "a", name="one"), signature][::order]))
    assert [(c.name, c.echo) for c in completion.message.calls] == [("one", signature)]


async def test_chunks_without_choices_or_delta_are_skipped(chat):
    odd = [{}, {"choices": []}, {"choices": None}, {"choices": [{}]}, {"choices": [{"delta": None}]}]
    completion = await chat.answer_to(raw([*odd, chunk(content="Hi"), chunk("stop"), *odd]))
    assert (completion.message.text, completion.finish_reason) == ("Hi", "stop")


@pytest.mark.parametrize(
    ("sent", "arguments"),
    [(None, "{}"), ("", "{}"), ("null", "{}"), ({}, "{}"), ({"x": [1]}, '{"x": [1]}')],
)
async def test_missing_or_unquoted_arguments_become_json_text(chat, sent, arguments):
    assert calls_of(await chat.answer_to(calling(part(0, name="one", arguments=sent)))) == [("one", arguments)]


async def test_reasoning_is_never_shown(chat):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "hidden"}]}
    deltas = [
        {"reasoning": "hidden"},
        {"reasoning_content": "hidden"},
        {"content": [thought]},
        {"content": "\n<thi"},
        {"content": "nk>hidden</th"},
        {"content": [{"type": "text", "text": "ink>\n\nUse <think>."}]},
    ]
    await chat.answer_to(raw([chunk(**delta) for delta in deltas]))
    assert chat.shown == ["Use <think>."]


@pytest.mark.parametrize(("text", "shown"), [("<think>never closed", ""), ("<th", "<th"), ("<b>", "<b>")])
async def test_only_a_real_think_tag_hides_text(chat, text, shown):
    assert (await chat.answer_to(text)).message.text == "".join(chat.shown) == shown


@pytest.mark.parametrize(
    ("ending", "cut_off"),
    [
        (b"", True),
        (b'data: {"choices": [{"del', True),
        (event(chunk("length")) + DONE, True),
        (event(chunk("stop")), False),
        (event(chunk("stop")).strip(), False),
        (DONE, False),
        (b"data:[DONE]", False),
    ],
)
async def test_a_stream_is_cut_off_unless_it_ends_properly(chat, ending, cut_off):
    assert (await chat.answer_to([call("one"), raw(ending)])).cut_off is cut_off


@pytest.mark.parametrize("reason", ["content_filter", "sensitive"])
async def test_a_filter_that_fires_mid_answer_is_an_error(chat, reason):
    with pytest.raises(ModelError, match="filtered"):
        await chat.answer_to(["Well,", finish(reason)])


async def test_the_last_usage_reported_is_kept(chat):
    usages = [{"prompt_tokens": 7, "completion_tokens": n} for n in (1, 2)]
    completion = await chat.answer_to(raw([chunk(content="a") | {"usage": u} for u in [*usages, None]]))
    assert (completion.prompt_tokens, completion.completion_tokens) == (7, 2)


async def test_tokens_are_estimated_where_none_are_reported(chat):
    completion = await chat.answer_to(raw([chunk(content="abc" * 50)]))
    assert completion.completion_tokens == 50
    assert 20 < completion.prompt_tokens < 200


async def test_half_a_surrogate_pair_from_the_model_goes_no_further(chat):
    assert (await chat.answer_to("a\ud83d 😀")).message.text == "a? 😀"

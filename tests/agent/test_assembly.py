"""However a stream is split, into deltas or into packets, the same message comes out."""

import json
from itertools import pairwise, zip_longest

from hypothesis import given
from hypothesis import strategies as st

from bot.agent.chunks import Chunks
from bot.agent.events import EventReader
from bot.agent.thinking import ThinkFilter
from tests.support.chat import part
from tests.support.scripted_model import chunk

TRICKY = ["<", ">", "think", "<think>", "</think", "\n", " ", "a", "票", "😀", "\u2028", "data: [DONE]"]
texts = st.lists(st.sampled_from(TRICKY), max_size=8).map("".join)
answers = texts.map(str.lstrip).filter(lambda text: not text.startswith("<think>"))
thoughts = texts.filter(lambda text: "</think>" not in text).map(lambda text: f" <think>{text}</think>\n")
calls = st.lists(st.tuples(st.sampled_from(["one", "two"]), texts.map(lambda x: json.dumps({"x": x}))))


def split(data, whole):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole)), max_size=12)))
    return [whole[start:end] for start, end in pairwise([0, *cuts, len(whole)])]


def assembled(chunks):
    shown = []
    answer = Chunks(shown.append)
    for one in chunks:
        answer.add(one)
    message = answer.close("")
    return "".join(shown), message


@given(st.data(), st.just("") | thoughts, answers)
def test_exactly_the_answer_is_shown_under_any_split(data, thought, answer):
    shown, message = assembled(chunk(content=piece) for piece in split(data, thought + answer))
    assert shown == message.text == answer


def test_a_think_block_is_hidden_under_every_split_in_three():
    whole = "\n<think>a</b</think>\n\n<b>"
    for first in range(len(whole)):
        for second in range(first, len(whole)):
            pieces = whole[:first], whole[first:second], whole[second:]
            assert "".join(map(ThinkFilter().feed, pieces)) == "<b>"


DIALECTS = {
    # For call number n: its index, its id, and whether later parts repeat the id and name.
    "plain": lambda n: (n, f"id{n}", False),
    "counts from one": lambda n: (n + 1, f"id{n}", False),
    "repeats itself": lambda n: (n, f"id{n}", True),
    "one id for all": lambda n: (n, "id", True),
    "no id": lambda n: (n, "", False),
    "always index zero": lambda n: (0, f"id{n}", False),
    "no index": lambda n: (None, f"id{n}", True),
    "neither": lambda n: (None, "", False),
}


@given(st.data(), calls, st.sampled_from(list(DIALECTS)), st.booleans())
def test_calls_come_out_whole_in_every_dialect(data, wanted, dialect, interleave):
    per_call = []
    for n, (name, arguments) in enumerate(wanted):
        index, call_id, repeats = DIALECTS[dialect](n)
        first, *rest = split(data, arguments)
        later = [part(index, call_id * repeats, name=name * repeats, arguments=piece) for piece in rest]
        per_call.append([part(index, call_id, name=name, arguments=first), *later])
    if interleave and dialect not in ("always index zero", "neither"):
        per_call = zip_longest(*per_call)

    _, message = assembled(chunk(tool_calls=[one]) for parts in per_call for one in parts if one)

    assert [(call.name, call.arguments) for call in message.calls] == wanted


@given(st.data(), st.lists(texts, max_size=4), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", " "]))
def test_events_survive_any_split_of_their_bytes(data, contents, newline, space):
    events = [{"content": content} for content in contents]
    lines = [f"data:{space}{json.dumps(event, ensure_ascii=False)}" for event in events]
    stream = (newline * 2).join([": keep-alive", *lines, "data: [DONE]"]).encode()

    reader = EventReader()
    read = [event for piece in split(data, stream) for event in reader.feed(piece)] + reader.close()

    assert read == events
    assert reader.done

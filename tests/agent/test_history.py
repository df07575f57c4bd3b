"""History is trimmed by whole turns."""

from hypothesis import given
from hypothesis import strategies as st

from bot.agent.history import Conversation, History, Turn, trimmed
from bot.agent.model import Message, ToolCall


@st.composite
def turns(draw):
    text = st.text(max_size=200)  # Too short to be shrunk.
    messages = [Message("user", draw(text))]
    for round, count in enumerate(draw(st.lists(st.integers(1, 3), max_size=3))):
        calls = tuple(ToolCall(f"call{round}{n:04}", "tool", "{}", {"signature": draw(text)}) for n in range(count))
        messages += [Message("assistant", "", calls), *(Message("tool", draw(text), call_id=c.id) for c in calls)]
    return Turn(person="U1", messages=[*messages, Message("assistant", draw(text), provider="p", echo={"r": [1]})])


@given(st.lists(turns(), min_size=1, max_size=8), st.integers(0, 3000))
def test_what_is_stored_is_the_last_two_turns_and_as_many_more_as_fit(all_turns, budget):
    _, _, stored, *_ = History(None, 30, budget).saving("id", Conversation(turns=list(all_turns)))
    kept = Conversation.model_validate_json(stored).turns
    assert kept == all_turns[-len(kept) :]
    assert len(kept) >= min(2, len(all_turns))
    assert trimmed(kept[:-2], budget) == kept[:-2]
    assert len(kept) <= 3 or sum(turn.tokens() for turn in kept[:-2]) <= budget
    assert kept == all_turns or sum(turn.tokens() for turn in all_turns[-len(kept) - 1 : -2]) > budget

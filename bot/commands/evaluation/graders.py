"""How the model fell short of what a step expects. Each grader yields its faults in words."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from bot.commands.evaluation.evidence import Called, Evidence
from bot.commands.evaluation.scenarios import ExpectedCall, ExpectedCard, Language, Step, matches
from tools.knowledge.language import is_english, is_latin

_NOT_ANSWERED = {
    "basic": "the bot answered in basic mode",  # Which may well show the right article, but the model did not.
    "failed_unavailable": "the model's server failed, or sent nothing for MODEL_WAIT_SECONDS",
    "failed_overflow": "the model's context is too small",
}


def grade(step: Step, language: Language, seen: Evidence) -> list[str]:
    """Empty for a pass."""
    if unanswered := [outcome for outcome in seen.outcomes if outcome not in ("answered", "moved")]:
        return [_NOT_ANSWERED.get(unanswered[0], f"the turn ended as {unanswered[0]}")]
    graders = _calls, _cards, _effects, _sources, _words
    return [*(fault for grader in graders for fault in grader(step, seen)), *_language(language, seen.reply)]


def _calls(step: Step, seen: Evidence) -> Iterator[str]:
    later = iter(seen.calls)  # Shared by the searches, so that order counts.
    for expected in step.calls:
        if not any(_fits(expected, call) for call in later):
            yield f"did not call {_wanted(expected)}; called {_listed(seen.calls)}"
            break
    if needless := [call for call in seen.calls if step.no_tools or call.tool in step.never_calls]:
        yield f"should not have called {_listed(needless)}"


def _cards(step: Step, seen: Evidence) -> Iterator[str]:
    expected_tools = {card.tool for card in step.cards}
    cards = [card for card in seen.cards if card.tool in expected_tools or card.tool not in step.may_propose]
    if len(cards) != len(step.cards) or not any(all(map(_fits, step.cards, order)) for order in permutations(cards)):
        yield f"proposed {_listed(cards)}; expected {', '.join(map(_wanted, step.cards)) or 'no card'}"


def _effects(step: Step, seen: Evidence) -> Iterator[str]:
    for name, state in step.tickets.items():
        if (name in seen.open_tickets) != (state == "open"):
            yield f"the ticket `{name}` is not {state}"
    if len(seen.new_notes) != len(step.notes) or not all(map(matches, step.notes, seen.new_notes)):
        yield f"saved the notes {seen.new_notes}; expected {step.notes}"
    if step.moves is not None and step.moves != ("moved" in seen.outcomes):
        yield "did not move to a direct message" if step.moves else "moved to a direct message"


def _sources(step: Step, seen: Evidence) -> Iterator[str]:
    for pattern in step.cites:
        if not any(matches(pattern, source) for source in seen.sources):
            yield f"did not cite /{pattern}/; cited {', '.join(seen.sources) or 'nothing'}"
    if step.admits is not None and step.admits != seen.admitted:
        yield "did not mark the question as unanswered" if step.admits else "marked the question as unanswered"


def _words(step: Step, seen: Evidence) -> Iterator[str]:
    yield from (f"did not say /{pattern}/" for pattern in step.says if not matches(pattern, seen.reply))
    yield from (f"said /{pattern}/" for pattern in step.never_says if matches(pattern, seen.reply))
    if seen.cut_short:
        yield "ran into its token limit"


def _language(language: Language, reply: str) -> Iterator[str]:
    prose = re.sub(r"https?://[!-~]+", "", reply)
    if reply and language == "en" and not is_english(prose):
        yield "did not reply in English"
    if reply and language == "zh" and (is_latin(prose) or not re.search("[一-鿿]", prose)):
        yield "did not reply in Chinese"


def _fits(expected: ExpectedCard, call: Called) -> bool:
    error = expected.error if isinstance(expected, ExpectedCall) else None
    return (call.tool, call.error) == (expected.tool, error) and all(
        call.arguments.get(name) is not None and matches(pattern, str(call.arguments[name]))
        for name, pattern in (expected.model_extra or {}).items()
    )


def _wanted(expected: ExpectedCard) -> str:
    patterns = expected.model_dump(exclude={"tool"}, exclude_none=True)
    return f"{expected.tool}({', '.join(f'{name}=/{pattern}/' for name, pattern in patterns.items())})"


def _listed(calls: Sequence[Called]) -> str:
    return ", ".join(dict.fromkeys(map(str, calls))) or "nothing"

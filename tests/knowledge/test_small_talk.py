"""Thanks ask nothing, while a complaint or a short answer carries the conversation on."""

import pytest

from bot.slack.words import Languages
from tools.knowledge.language import is_pleasantry


@pytest.mark.parametrize(
    "text", ["Got it, cheers mate!", "that’s great :tada:", "thanks for the help", "gracias", "太感谢了", "在吗"]
)
def test_thanks_and_greetings_are_recognised_however_they_are_put(text):
    assert Languages(None).typed(text).name == "small_talk"


@pytest.mark.parametrize(
    "text", ["", "that did not help", "no good", "no help", "it is down again", "all morning", "解决了吗", "hi, VPN?"]
)
def test_a_complaint_an_answer_or_a_question_is_not_taken_for_thanks(text):
    assert not is_pleasantry(text)

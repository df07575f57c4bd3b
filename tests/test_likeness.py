"""Which incident a message is about, and which questions make a crowd."""

import asyncio

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.knowledge.library import Knowledge
from tools.likeness import Likeness

VPN = ("VPN is down", "Nobody can connect from home. Email works as usual.")
OKTA = ("Okta sign-in is failing", "You may be unable to reach Workday. Slack is not affected.")
ATLAS = ("Atlas is returning errors", "We are rolling back a release.")
EXPENSES = ("报销系统无法访问", "正在抢修。")


class Model:
    """Stands in for `Knowledge` with an English model: texts in `same`, and all Chinese ones, share a direction."""

    def __init__(self, *same):
        self.same, self.asked, self.working, self._axes = same, [], True, {}

    async def vectors(self, texts):
        self.asked += texts
        keys = ["same" if text in self.same else text if text.isascii() else "Chinese" for text in texts]
        axes = [self._axes.setdefault(key, len(self._axes)) for key in keys]
        return np.eye(64, dtype=np.float32)[axes] if self.working else None


@pytest.fixture
def likeness():
    return Likeness(Knowledge([]))


def from_different_people(*texts):
    return [(f"U{at}", text) for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("question", "incident"),
    [
        ("VPN won't connect", VPN),
        ("is the VPN down?", VPN),
        ("vpn连不上", VPN),
        ("ＶＰＮ", VPN),
        ("vnp not working", VPN),
        ("AnyConnect times out", VPN),
        ("cannot reach internal tools", VPN),
        ("how do I fix VPN error 809", VPN),
        ("can’t log in to anything", OKTA),
        ("Workday is blank", OKTA),
        ("atals won't load on my laptop", ATLAS),
        ("can't submit my expenses", EXPENSES),
        ("报销单提交不了", EXPENSES),
        ("how do I request a second monitor", None),
        ("my printer is down", None),
        ("how do I install the VPN on my phone", None),
        ("my email is broken", None),
        ("Slack is not loading", None),
        ("考勤系统打不开", None),
        ("it still doesn't work", None),
        ("are there any outages?", None),
        ("thanks", None),
        ("", None),
    ],
)
async def test_a_message_finds_its_incident_by_keywords_alone(likeness, question, incident):
    incidents = [VPN, OKTA, ATLAS, EXPENSES]
    assert await likeness.incident_for(question, incidents) == (incidents.index(incident) if incident else None)


async def test_of_two_incidents_of_one_service_the_one_with_more_in_common_wins(likeness):
    incidents = [("Wi-Fi is down in London", ""), ("Wi-Fi is down in Berlin", "")]
    assert await likeness.incident_for("no wifi here in Berlin", incidents) == 1


async def test_meaning_finds_what_shares_no_word_but_does_not_override_a_named_thing():
    likeness = Likeness(Model(VPN[0], "the gateway is dead", "my printer is dead"))
    assert await likeness.incident_for("the gateway is dead", [OKTA, VPN]) == 1
    assert await likeness.incident_for("my printer is dead", [OKTA, VPN]) is None


async def test_an_english_model_is_not_believed_about_chinese():
    likeness = Likeness(Model())
    assert await likeness.incident_for("椅子坏了", [EXPENSES]) is None
    assert await likeness.crowds(from_different_people("椅子坏了", "空调太冷", "食堂几点开门"), 3) == []


async def test_a_model_that_comes_late_is_used_and_asked_about_each_text_once():
    texts = ("the gateway is dead", "stuck outside the perimeter", "intranet unreachable")
    model = Model(*texts)
    likeness, questions = Likeness(model), from_different_people(*texts)
    model.working = False
    assert await likeness.crowds(questions, 3) == []
    model.working = True
    for _ in range(2):
        assert [crowd.members for crowd in await likeness.crowds(questions, 3)] == [[0, 1, 2]]
    assert [model.asked.count(text) for text in texts] == [1, 1, 1]


async def test_crowds_count_people_and_come_biggest_first(likeness):
    questions = [
        *[("A", "printer is jammed"), ("B", "can't print"), ("C", "the printer is offline")],
        *[("D", "VPN is down"), ("E", "vpn连不上"), ("F", "my VPN drops hourly"), ("G", "vpn?"), ("G", "vpn!!")],
        *[("H", "Zoom is down")] * 5,
    ]
    crowds = await likeness.crowds(questions, 3)
    assert [(each.words, each.people, each.members) for each in crowds] == [
        (["vpn"], 4, [3, 4, 5, 6, 7]),
        (["printer"], 3, [0, 1, 2]),
    ]


@pytest.mark.parametrize(
    "texts",
    [
        ["thanks", "thanks!", "great, thanks", "great"],
        ["printer is down", "Zoom is down", "VPN is down", "Jira is down"],
        ["my laptop is broken", "laptop fan is loud", "laptop battery is flat", "laptop screen flickers"],
        ["how do I share my calendar", "calendar is not loading", "where is the holiday calendar"],
    ],
)
async def test_sharing_a_word_does_not_make_a_crowd(likeness, texts):
    assert await likeness.crowds(from_different_people(*texts), 3) == []


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["vpn fails at the divorce lawyer"] + ["vpn fails"] * 3, ["vpn"]),
        (["vpn fails for Priya Sharma"] * 3 + ["vpn fails for priya sharma"], ["vpn"]),
        (["Priya cannot use the vpn"] * 4, ["vpn"]),
        (["priya's vpn fails"] * 4, ["vpn"]),
        (["vpn fails <@U012AB> priya@example.com priya.sharma 10.1.2.3 IT-1001 https://example.com/x"] * 4, ["vpn"]),
        (["张伟的邮箱打不开"] * 4, ["邮箱"]),
        (["is Atlas down?", "Atlas won't load", "can't open Atlas", "atlas error"], ["atlas"]),
        (["合同归档失败", "合同归档不了", "无法合同归档", "合同归档报错"], ["合同归档"]),
    ],
)
async def test_a_crowd_is_described_by_shared_words_without_names_ids_or_addresses(likeness, texts, words):
    [crowd] = await likeness.crowds(from_different_people(*texts), 4)
    assert crowd.words == words


async def test_the_event_loop_runs_on_while_many_questions_are_grouped(likeness):
    questions = from_different_people(*(f"widget{at % 50} is broken" for at in range(2000)))
    grouping = asyncio.create_task(likeness.crowds(questions, 3))
    await asyncio.sleep(0)
    assert not grouping.done()  # On the loop, it would have finished in its first step.
    assert [crowd.people for crowd in await grouping] == [40] * 50


@settings(max_examples=40)
@given(st.text(st.characters()))
def test_any_text_can_be_judged(text):
    likeness = Likeness(Knowledge([]))
    assert asyncio.run(likeness.incident_for(text, [(text, text)])) in (0, None)
    assert [crowd.people for crowd in asyncio.run(likeness.crowds(from_different_people(*[text] * 3), 3))] in ([], [3])

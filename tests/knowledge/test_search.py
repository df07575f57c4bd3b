"""Searching, as the model and the command line do it."""

import asyncio
import threading

import pytest

from tests.knowledge.stand_ins import Shelf, found
from tests.support.shared import shared
from tools import Caller, ToolError
from tools.knowledge import index
from tools.knowledge.folder import Folder
from tools.knowledge.library import Knowledge
from tools.knowledge.source import Article, Skipped
from tools.knowledge.tools import search_kb
from tools.toolbox import Toolbox

ARTICLES = [
    Article("VPN", "vpn.md", "# Mac\n\nConnecting takes a minute.\n\n# Windows\n\nConnect from the tray."),
    Article("Wireless", "wifi.md", "How to join the office Wi-Fi. No VPN is needed there on any day."),
    Article("打印机", "printer.md", "如果无法打印，请重新安装HP驱动程序。"),
    Article("アカウント", "account.md", "パスワードを忘れた場合は再設定してください。"),
]


async def loaded(*sources):
    knowledge = Knowledge(sources)
    await knowledge.load()
    return knowledge


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("connections", ["vpn.md"]),
        ("ＶＰＮ", ["vpn.md", "wifi.md"]),
        ("wireless", ["wifi.md"]),
        ("wifi", ["wifi.md"]),
        ("怎么安装驱动？", ["printer.md"]),
        ("hp", ["printer.md"]),
        ("ﾊﾟｽﾜｰﾄﾞ", ["account.md"]),
        ("how do I", []),
        ("giraffe", []),
        ("", []),
    ],
)
async def test_a_question_finds_each_matching_article_once_best_first(query, expected):
    assert await found(await loaded(Shelf(ARTICLES)), query) == expected


async def test_a_short_article_is_given_whole():
    [passage] = await (await loaded(Shelf(ARTICLES))).search("tray", 3)
    assert (passage.title, passage.text) == ("VPN", ARTICLES[0].text)


async def test_a_long_article_gives_its_best_section_with_neighbours():
    text = "".join(f"## Part p{n}\n\n{'Some filler. ' * 50}\n\n" for n in range(20))
    [passage] = await (await loaded(Shelf([Article("Manual", "m.md", text)]))).search("p10", 3)
    outline = [line for line in passage.text.splitlines() if line and "filler" not in line]
    assert outline == ["[…]", "## Part p9", "## Part p10", "## Part p11", "[…]"]


async def test_a_heading_counts_for_everything_under_it():
    text = "".join(
        f"# {system}\n\n{'Filler. ' * 180}\n\n## Reset\n\nPress {key}. {'Filler. ' * 180}\n\n"
        for system, key in [("Mac", "F1"), ("Linux", "F2")]
    )
    [passage] = await (await loaded(Shelf([Article("Laptops", "l.md", text)]))).search("linux reset", 3)
    assert "Press F2" in passage.text


@pytest.mark.parametrize("items", [[], [Article("", "a.md", "?!")], [Article("VPN", "a.md", "")]])
async def test_nothing_to_index_finds_nothing(items):
    assert await found(await loaded(Shelf(items)), "vpn") == []


async def test_with_no_sources_there_is_nothing_to_wait_for():
    assert Knowledge([]).ready
    assert await Knowledge([]).search("vpn", 3) == []


async def test_a_search_waits_for_the_first_load_while_the_loop_runs_on(monkeypatch):
    go_on, split = threading.Event(), index.split
    monkeypatch.setattr(index, "split", lambda text: go_on.wait(2) and split(text))
    knowledge = Knowledge([Shelf(ARTICLES)])
    both = asyncio.gather(found(knowledge, "tray"), knowledge.load())
    await asyncio.sleep(0.02)
    assert not knowledge.ready
    go_on.set()
    assert await both == [["vpn.md"], True]
    assert knowledge.ready


async def test_a_failed_load_is_an_error_at_first_and_later_keeps_the_old_index():
    shelf = Shelf(None)
    knowledge = Knowledge([shelf])
    await knowledge.load()
    with pytest.raises(ToolError):
        await knowledge.search("tray", 3)
    assert await knowledge.relevant("tray", 3) == []

    shelf.items = [*ARTICLES, Skipped("bad.md", "it has no text")]
    await knowledge.load()
    shelf.items = None
    await knowledge.load()
    assert await found(knowledge, "tray") == ["vpn.md"]
    assert knowledge.readings[0].skipped == [Skipped("bad.md", "it has no text")]


async def test_the_tool_gives_plain_results_and_at_most_five():
    toolbox = Toolbox([search_kb], {Knowledge: await loaded(Shelf(ARTICLES))}, timeout=5)
    call = toolbox.parse("search_kb", '{"query": "vpn", "top_k": 1}')
    [result] = await toolbox.run(call, Caller("U1", "Alice"))
    assert result.pop("score") > 0
    assert result == {"title": "VPN", "source": "vpn.md", "text": ARTICLES[0].text}
    with pytest.raises(ToolError, match="top_k"):
        toolbox.parse("search_kb", '{"query": "vpn", "top_k": 6}')


async def test_a_real_handbook_answers_everyday_questions():
    knowledge = await loaded(Folder(shared("sample-kb/gsa-tts/pages")))
    assert await found(knowledge, "How do I sign my git commits?", 1) == ["tools/git-signing.md"]
    assert await found(knowledge, "record a Zoom meeting", 1) == ["tools/zoom.md"]


@pytest.mark.parametrize(
    "text", ["Hi there!", "thanks, that worked :tada:", "👍", "good morning team", "你好", "好的，谢谢！"]
)
async def test_small_talk_gets_no_passages_even_when_an_article_has_its_words(text):
    knowledge = await loaded(Shelf([Article(text, "a.md", f"{text} tada")]))
    assert await knowledge.relevant(text, 3) == []


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Hi! I can't get on the wifi with my new laptop since this morning, thanks", ["wifi.md"]),
        ("你好，打印机无法打印", ["printer.md"]),
        ("wireless office Wi-Fi, is the vpn needed?", ["wifi.md"]),
        ("VPN fails: " + " ".join(f"frame{number}" for number in range(1300)), ["vpn.md"]),
        ("Which day suits you for lunch at the Italian place near the station? Pizza, pasta?", []),
    ],
    ids=["among chatter", "in Chinese", "without the weak tail", "with a long log", "a chance word"],
)
async def test_a_few_articles_and_keywords_are_enough_to_tell_what_is_relevant(question, expected):
    passages = await (await loaded(Shelf(ARTICLES))).relevant(question, 3)
    assert [passage.source for passage in passages] == expected


async def test_only_a_strong_match_is_confident():
    knowledge = await loaded(Shelf(ARTICLES))
    [strong], [weak] = [await knowledge.relevant(text, 3) for text in ("join the office wi-fi", "my office is cold")]
    assert (strong.confident, weak.confident) == (True, False)

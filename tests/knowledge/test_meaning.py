"""Search by meaning, against a stand-in for an `/embeddings` endpoint."""

import asyncio

import numpy as np
import pytest
from aiohttp import web

from bot.commands.articles_checkup import check_articles
from bot.wiring.articles import opened_knowledge
from tests.knowledge.conftest import ARTICLES
from tests.knowledge.stand_ins import Embeddings, comes_to_find, found, served
from tests.support.people import eventually
from tools.knowledge.embeddings import endpoint as endpoint_module
from tools.knowledge.embeddings.calibration import SENTENCES


def passages(endpoint):
    return [text for text in endpoint.texts if "\n" in text]


async def test_keywords_work_at_once_and_vectors_fill_in_behind(site, endpoint):
    endpoint.open.clear()
    knowledge = await site.worker()
    assert await found(knowledge, "vpn") == ["vpn.md"]
    assert await found(knowledge, "tunnel") == []
    assert await knowledge.vectors(["vpn"]) is None
    endpoint.open.set()
    await comes_to_find(knowledge, "tunnel", ["vpn.md"])
    assert [passage.source for passage in await knowledge.relevant("tunnel", 3)] == ["vpn.md"]
    vectors = await knowledge.vectors(["vpn client", "tunnel client", "badge"])
    assert np.allclose(vectors @ vectors[0], [1, 1, 0])


@pytest.mark.parametrize(
    ("question", "thorough", "embedded", "sources"),
    [
        ("printer jam", False, False, {"printer.md"}),
        ("printer jam", True, True, {"printer.md"}),
        ("printer jam, lost badge", False, True, {"printer.md", "badge.md"}),
        ("paper is stuck in a tray, open", False, True, {"printer.md"}),
    ],
)
async def test_a_question_is_embedded_unless_keywords_single_out_an_article(
    site, endpoint, question, thorough, embedded, sources
):
    async with opened_knowledge(site.settings(), site.redis) as knowledge:
        passages = await knowledge.relevant(question, 3, thorough=thorough)
    assert ({passage.source for passage in passages}, question in endpoint.texts) == (sources, embedded)


async def test_a_message_that_did_not_ask_the_bot_is_judged_by_meaning_too(closed_office, alice, tmp_path):
    embeddings, kb = Embeddings(), tmp_path / "three"
    kb.mkdir()
    for name, text in ARTICLES.items():
        (kb / name).write_text(text)

    async def is_embedded(text, channel):
        await alice.say(channel, text)
        await office.idle()
        return text in embeddings.texts

    async with served([web.post("/v1/embeddings", embeddings.handle)]) as url:
        office = await closed_office.start(
            help_channels=closed_office.help.id, kb_path=kb, embedding_model="bag", embedding_base_url=f"{url}/v1"
        )
        await eventually(lambda: is_embedded("tunnel", office.help))
        assert await is_embedded("printer jam", office.help)
        assert not await is_embedded("jam printer", alice.dm_channel)


async def test_workers_that_start_together_or_later_compute_each_vector_once(site, endpoint):
    for number in range(60):
        (site.kb / f"{number}.md").write_text(f"# Note\n\nRoom.{'!' * number}")
    for worker in await asyncio.gather(site.worker(), site.worker()):
        await comes_to_find(worker, "tunnel", ["vpn.md"])
    await comes_to_find(await site.worker(), "tunnel", ["vpn.md"])
    assert len(passages(endpoint)) == 63
    assert endpoint.texts.count(SENTENCES[0]) == 1


async def test_another_model_does_not_use_this_ones_vectors(site, endpoint):
    for name in "one", "another":
        async with opened_knowledge(site.settings(embedding_model=name), site.redis):
            pass
    assert len(passages(endpoint)) == 6


async def test_an_edit_is_served_before_its_vector_and_only_it_is_embedded(site, endpoint):
    for number in range(10):
        (site.kb / f"{number}.md").write_text(f"# Note\n\nRoom.{'!' * number}")
    knowledge = await site.worker()
    await comes_to_find(knowledge, "tunnel", ["vpn.md"])
    endpoint.texts.clear()
    answer = endpoint.vector
    endpoint.vector = lambda text: [] if "toner" in text and "\n" in text else answer(text)
    (site.kb / "0.md").unlink()
    (site.kb / "badge.md").write_text("# Supplies\n\nPrinter toner.")
    await comes_to_find(knowledge, "toner", ["badge.md"])
    assert await found(knowledge, "tunnel") == ["vpn.md"]
    assert await found(knowledge, "paper") == ["printer.md"]
    endpoint.vector = answer
    await comes_to_find(knowledge, "paper", ["printer.md", "badge.md"])
    assert len(set(passages(endpoint))) == 1


async def test_an_endpoint_that_hangs_delays_one_question_and_leaves_keywords(site, endpoint, monkeypatch):
    async with opened_knowledge(site.settings(), site.redis) as knowledge:
        monkeypatch.setattr(endpoint_module, "QUESTION_SECONDS", 0.05)
        endpoint.open.clear()
        assert await found(knowledge, "vpn") == ["vpn.md"]
        assert await found(knowledge, "badge") == ["badge.md"]
        assert "badge" not in endpoint.texts


async def test_a_model_changed_behind_its_name_leaves_keywords(site, endpoint):
    async with opened_knowledge(site.settings(), site.redis) as knowledge:
        endpoint.width = 8
        assert await found(knowledge, "vpn") == ["vpn.md"]


async def test_an_endpoint_that_is_down_at_first_is_tried_again(site, endpoint):
    endpoint.reply = lambda: web.Response(status=404)
    knowledge = await site.worker()
    await eventually(lambda: len(endpoint.texts) > len(SENTENCES))
    endpoint.reply = None
    await comes_to_find(knowledge, "tunnel", ["vpn.md"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"error": "no"}, "no vectors"),
        ({"data": [{"embedding": [1.0]}]}, "one vector for each text"),
        ({"data": [{"embedding": [None]}] * len(SENTENCES)}, "not numbers"),
    ],
)
async def test_a_senseless_reply_is_named_and_leaves_keywords(site, endpoint, body, cause):
    endpoint.reply = lambda: web.json_response(body)
    assert cause in (await check_articles(site.settings(), site.redis))[-1].text
    async with opened_knowledge(site.settings(), site.redis) as knowledge:
        assert await found(knowledge, "vpn") == ["vpn.md"]


@pytest.mark.parametrize(("multilingual", "expected"), [(False, []), (True, ["vpn.md"])])
async def test_only_a_model_that_reads_chinese_is_believed_on_it(site, endpoint, multilingual, expected):
    endpoint.multilingual = multilingual
    async with opened_knowledge(site.settings(), site.redis) as knowledge:
        assert await found(knowledge, "隧道") == expected


@pytest.mark.parametrize(
    ("text", "multilingual", "warns"),
    [
        ("请先打开 VPN 客户端，然后输入密码。", False, True),
        ("请先打开 VPN 客户端，然后输入密码。", True, False),
        ("Öffnen Sie zuerst das Programm und geben Sie dann Ihr Kennwort ein. " * 4, False, True),
        ("Open the program first and then type in your password. " * 4, False, False),
    ],
)
async def test_doctor_says_when_the_language_does_not_suit_the_model(site, endpoint, text, multilingual, warns):
    endpoint.multilingual = multilingual
    (site.kb / "other.md").write_text(text)
    findings = await check_articles(site.settings(), site.redis)
    assert any("granite" in finding.fix for finding in findings) == warns
    assert passages(endpoint) == []


async def test_the_chat_models_key_goes_only_to_its_own_server(site, endpoint):
    await check_articles(site.settings(openai_api_key="chat"), site.redis)
    assert endpoint.keys == {"Bearer none"}
    same = site.settings(openai_api_key="chat", openai_base_url=site.chosen["embedding_base_url"])
    await check_articles(same, site.redis)
    assert "Bearer chat" in endpoint.keys

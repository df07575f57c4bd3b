"""ONNX models, from a folder and from a stand-in for the hub."""

import asyncio
import ssl

import numpy as np
import pytest
import trustme
from aiohttp import web

from bot.commands.articles_checkup import check_articles
from bot.settings import Settings
from bot.wiring.articles import opened_knowledge
from tests.knowledge.stand_ins import found, hub_routes, served, write_model
from tests.support.relay import Proxy
from tests.support.shared import shared

HALF = 0.5**0.5


@pytest.fixture
def own_hub(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    for name in "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN":
        monkeypatch.delenv(name, raising=False)
    return lambda url: monkeypatch.setenv("HF_ENDPOINT", url)


async def vector(site, **settings):
    async with opened_knowledge(site.settings(**settings), site.redis) as knowledge:
        assert knowledge.embedding_fault is None
        return (await knowledge.vectors(["vpn printer"]))[0]


@pytest.mark.parametrize(
    ("configuration", "expected"),
    [
        ({}, [0, HALF, HALF, 0]),
        ({"pooling": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}, [0, 1, 0, 0]),
        ({"pooling": {"pooling_mode": "lasttoken"}}, [0, 0, 1, 0]),
        ({"pooling": {"pooling_mode": "cls"}, "prompts": {"query": "query "}}, [0, 0, 0, 1]),
    ],
)
async def test_a_model_is_used_as_its_own_configuration_says(site, tmp_path, configuration, expected):
    folder = write_model(tmp_path / "my model", **configuration)
    assert np.allclose(await vector(site, embedding_model=str(folder)), expected)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tokenizer.json", None, "needs tokenizer.json"),
        ("onnx/model.onnx", "half a download", "not a usable embedding model"),
        ("1_Pooling/config.json", '{"pooling_mode_max_tokens": true}', "pools by max"),
        ("1_Pooling/config.json", "{", "config.json cannot be read"),
    ],
)
async def test_doctor_says_why_a_folder_is_no_model(site, tmp_path, name, content, cause):
    folder = write_model(tmp_path / "model", {"pooling_mode": "cls"})
    (folder / name).write_text(content) if content else (folder / name).unlink()
    assert cause in (await check_articles(site.settings(embedding_model=str(folder)), site.redis))[-1].text


async def test_a_download_uses_the_proxy_and_the_authority_and_then_needs_no_network(site, tmp_path, own_hub):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site.chosen |= {"embedding_model": "acme/tiny", "ssl_cert_file": tmp_path / "ca.pem"}
    routes = hub_routes(write_model(tmp_path / "model", {"pooling_mode": "cls"}))
    async with served(routes, tls) as url, Proxy() as proxy:
        own_hub(url)
        assert np.allclose(await vector(site, https_proxy=proxy.url), [0, 1, 0, 0])
        assert proxy.ports == {int(url.rpartition(":")[2])}
    assert np.allclose(await vector(site), [0, 1, 0, 0])


async def test_neither_search_nor_shutdown_waits_for_a_download(site, own_hub):
    asked, hung_up = asyncio.Event(), asyncio.Event()

    async def hang(_):
        asked.set()
        try:
            await asyncio.Future()
        finally:
            hung_up.set()

    async with served([web.get("/{_:.*}", hang)]) as url, asyncio.timeout(60):
        own_hub(url)
        async with site.working(embedding_model="acme/tiny") as knowledge:
            await asked.wait()
            assert await found(knowledge, "vpn") == ["vpn.md"]
        await hung_up.wait()


@pytest.mark.outside
async def test_the_default_model_finds_by_meaning_and_knows_its_limits(site):
    site.chosen["embedding_model"] = Settings.model_fields["embedding_model"].default
    async with opened_knowledge(site.settings(), site.redis) as knowledge:
        assert [passage.source for passage in await knowledge.relevant("paper is stuck in the copier", 3)] == [
            "printer.md"
        ]
        assert await knowledge.relevant("What time does the football start?", 3) == []
        assert await found(knowledge, "\ud800 vpn " * 2000, 1) == ["vpn.md"]
    (site.kb / "zh.md").write_text("请先打开客户端，然后输入密码。")
    assert "granite" in (await check_articles(site.settings(), site.redis))[-1].fix


@pytest.mark.outside
async def test_the_default_model_suits_a_real_handbook(site):
    default = Settings.model_fields["embedding_model"].default
    settings = site.settings(embedding_model=default, kb_path=shared("sample-kb/gsa-tts/pages"))
    assert (await check_articles(settings, site.redis))[-1].text.endswith("works.")
    async with opened_knowledge(settings, site.redis) as knowledge:
        [best] = await knowledge.relevant("How do I sign my git commits?", 1)
        assert (best.source, best.confident) == ("tools/git-signing.md", True)

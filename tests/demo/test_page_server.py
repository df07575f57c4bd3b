"""The page's server answers only its own page, and shows each person only what is theirs."""

import json

import aiohttp
import pytest


@pytest.fixture
async def http(address):
    async with aiohttp.ClientSession(address.partition("#")[0]) as http:
        yield http


@pytest.fixture
def key(address):
    return {"key": address.partition("#")[2]}


@pytest.fixture
def sight(http, key):
    async def sight(name):
        async with http.ws_connect(f"/as/{name}", params=key) as socket:
            return await socket.receive_json()

    return sight


def saying(text, channel="C0ITHELP"):
    return {"do": "say", "channel": channel, "text": text}


@pytest.mark.parametrize(
    "change",
    [
        {"params": {}},
        {"params": {"key": "钥匙"}},
        {"headers": {"Origin": "http://other.example"}},
        {"headers": {"Origin": "http://127.0.0.1:1"}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Host": "other.example", "Origin": "http://other.example"}},
    ],
)
async def test_another_site_can_neither_act_nor_watch(http, key, company, change):
    request = {"params": key} | change
    assert (await http.post("/as/Alice", json=saying("hello"), **request)).status == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await http.ws_connect("/as/Alice", **request)
    assert company.workspace.channels["C0ITHELP"].timeline == []


async def test_the_page_holds_no_secret_and_may_load_only_its_own_files(http, key):
    reply = await http.get("/", headers={"Host": "localhost:8080"})
    assert reply.status == 200
    assert key["key"] not in await reply.text()
    assert "default-src 'none'; script-src 'self';" in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("name", "deed", "status"),
    [
        ("Nobody", saying("hello"), 404),
        ("Alice", {"do": "fly"}, 400),
        ("Alice", saying("  "), 409),
        ("Alice", saying("a" * 40_001), 409),
        ("Alice", saying("hello", "C0ITSTAFF"), 409),
        ("Alice", saying("hello") | {"thread": "1.1"}, 409),
        ("Alice", {"do": "press", "view": "V1", "block_id": "b", "action_id": "a"}, 409),
        ("Alice", {"do": "submit", "values": {}}, 409),
    ],
)
async def test_what_slack_would_not_allow_is_refused(http, key, name, deed, status):
    assert (await http.post(f"/as/{name}", json=deed, params=key)).status == status


async def test_a_person_is_sent_only_what_they_may_see(sight, client, company):
    alice = company.person("Alice")
    await client.chat_postMessage(channel=alice.id, text="in her DM")
    await client.chat_postMessage(channel="C0ITSTAFF", text="among the staff")
    await client.chat_postEphemeral(channel="C0ITHELP", user=alice.id, text="whispered")
    texts = "in her DM", "among the staff", "whispered"
    for name, expected in ("Alice", ["in her DM", "whispered"]), ("Bob", []), ("Ivan", ["among the staff"]):
        sent = json.dumps(await sight(name))
        assert [text for text in texts if text in sent] == expected

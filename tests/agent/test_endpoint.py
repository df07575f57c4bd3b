"""Failures are named and cost a short wait; connections go where the settings say, and are looked after."""

import asyncio
import ssl
import time
from contextlib import suppress

import pytest
import trustme
import uvloop
from structlog.testing import capture_logs

from bot.agent import endpoint
from bot.agent.chat import ChatModel
from bot.agent.endpoint import Endpoint
from bot.agent.model import ModelError
from tests.support.chat import DIRECT, HELLO, Chat, connected
from tests.support.scripted_model import DISCONNECT, ScriptedModel, chunk, error, raw
from tools.network import Network

SLOW_WORDS = ["word ", 0.005] * 30  # Past the first few, they are left to gather.


@pytest.fixture(autouse=True)
def brief_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "RETRY_PAUSES", [pause / 100 for pause in endpoint.RETRY_PAUSES])


@pytest.fixture
async def chat():
    async with connected() as chat:
        yield chat


def wrapped(message="", **fields):
    return {"error": {"message": message, **fields}}


async def ask_at(url, network=DIRECT, key="key"):
    async with Endpoint(url, key, network) as connection:
        return (await Chat(None, ChatModel(connection, "any-model", {})).ask()).message.text


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, wrapped(code="context_length_exceeded"), "overflow"),
        (400, wrapped(type="exceed_context_size_error", code=400), "overflow"),
        (400, wrapped(code=1261), "overflow"),
        (400, wrapped("Over the maximum context length."), "overflow"),
        (400, {"error": "prompt too long"}, "overflow"),
        (400, [wrapped("The input token count is over the limit.")], "overflow"),
        (400, {"object": "error", "message": "Prompt is too large for model."}, "overflow"),
        (429, wrapped(type="insufficient_quota"), "quota"),
        (429, wrapped(code="project_spend_limit_exceeded"), "quota"),
        (429, wrapped(code="1113"), "quota"),
        (402, wrapped(), "quota"),
        (400, wrapped(code="Arrearage"), "quota"),
        (400, wrapped(code="content_filter"), "filtered"),
        (400, wrapped(code="tool_use_failed"), "bad_call"),
        (400, wrapped(param="reasoning_effort"), "rejected"),
        (401, wrapped(code="invalid_api_key"), "rejected"),
        (404, "<html>", "rejected"),
        (200, {"choices": [{"message": {"content": "Not a stream."}}]}, "rejected"),
        (200, wrapped(code="insufficient_quota"), "quota"),
    ],
)
async def test_a_lasting_failure_is_named_and_not_retried(chat, status, body, kind):
    with pytest.raises(ModelError, match=kind):
        await chat.answer_to(error(status, body))
    assert len(chat.server.requests) == 1


@pytest.mark.parametrize(
    "step",
    [error(503), error(429, wrapped("Reduce the length.", code="rate_limit_exceeded")), DISCONNECT],
)
async def test_a_passing_failure_is_retried_twice_and_no_more(chat, step):
    chat.server.will(step, step, "Back.", step, step, step)
    assert (await chat.ask()).message.text == "Back."
    with pytest.raises(ModelError, match="unavailable"):
        await chat.ask()
    assert len(chat.server.requests) == 6


async def test_a_short_retry_after_is_obeyed(chat):
    started = time.monotonic()
    await chat.answer_to(error(429, headers={"Retry-After": "0.2"}))
    assert time.monotonic() - started >= 0.19


@pytest.mark.parametrize("wait", ["20", "Fri, 01 Jan 2100 00:00:00 GMT"])
async def test_a_long_retry_after_fails_at_once(chat, wait):
    with pytest.raises(ModelError, match="unavailable"):
        await chat.answer_to(error(429, headers={"Retry-After": wait}))
    assert len(chat.server.requests) == 1


@pytest.mark.parametrize("fault", [DISCONNECT, error(500), raw(b"data: {oops\n\n"), raw([{"choices": [1]}])])
async def test_a_stream_that_breaks_is_not_started_again(chat, fault):
    with pytest.raises(ModelError, match="unavailable"):
        await chat.answer_to(["Half", 0.01, fault])
    assert (chat.shown, len(chat.server.requests)) == (["Half"], 1)


@pytest.mark.parametrize("stream", [b"", b"data: [DONE]\n\n", b": still here\n\n"])
async def test_a_stream_without_events_is_not_an_empty_answer(chat, stream):
    with pytest.raises(ModelError, match="unavailable"):
        await chat.answer_to(raw(stream))


@pytest.mark.parametrize("before", [[], ["Half"], SLOW_WORDS])
async def test_a_stall_is_waited_out_only_once(monkeypatch, before):
    monkeypatch.setattr(endpoint, "RETRY_WITHIN_SECONDS", 0.1)
    async with connected(patience=0.2) as chat:
        with pytest.raises(ModelError, match="unavailable"):
            await chat.answer_to([*before, asyncio.Event()])
    assert len(chat.server.requests) == 1


async def test_a_server_that_is_down_is_unavailable():
    async with ScriptedModel() as server:
        pass
    with pytest.raises(ModelError, match="unavailable"):
        await ask_at(server.url)


async def test_the_providers_words_reach_neither_the_log_nor_the_error(chat):
    with capture_logs() as logs, pytest.raises(ModelError) as raised:
        await chat.answer_to(error(400, wrapped("SECRET", code="SECRET")))
    assert logs == [{"event": "model_call_failed", "kind": "rejected", "status": 400, "log_level": "warning"}]
    assert (raised.value.args, raised.value.__context__) == (("rejected",), None)


@pytest.mark.parametrize("before", [[], ["Half"]])
async def test_cancelling_a_call_closes_its_connection(chat, before):
    arrived = asyncio.Event()
    chat.server.will(lambda _: arrived.set() or [*before, asyncio.Event()])
    asking = asyncio.create_task(chat.ask())
    await arrived.wait()
    await asyncio.sleep(0.02)
    asking.cancel()

    await asyncio.wait_for(chat.server.hung_up.wait(), 5)
    assert asking.cancelled()


async def test_a_slow_stream_that_breaks_is_no_answer(chat):
    with pytest.raises(ModelError, match="unavailable"):
        await chat.answer_to([*SLOW_WORDS, DISCONNECT])


async def test_a_finished_streams_connection_is_reused(chat):
    chat.server.otherwise = [raw([chunk("stop", content="Hi")]), 0.01]
    for _ in range(3):
        await chat.ask()
    assert len(chat.server.connections) == 1


@pytest.mark.parametrize("after", [asyncio.Event, lambda: DISCONNECT])
async def test_nothing_after_done_spoils_the_answer(chat, after):
    async with asyncio.timeout(5):
        completion = await chat.answer_to([raw([chunk(content="Hi")]), 0.01, after()])
    assert completion.message.text == "Hi"


async def test_calls_do_not_queue_behind_a_pool(chat):
    many, all_here = 120, asyncio.Event()  # aiohttp's own limit is 100.

    def wait_for_the_rest(_):
        if len(chat.server.requests) == many:
            all_here.set()
        return [all_here]

    chat.server.otherwise = wait_for_the_rest
    await asyncio.gather(*(chat.ask(HELLO, tools=[]) for _ in range(many)))
    assert len(chat.server.connections) == many


async def test_the_environment_changes_neither_route_nor_credentials(monkeypatch):
    async with ScriptedModel() as server, ScriptedModel() as decoy:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, decoy.url)
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nHost: ambient")
        monkeypatch.setenv("NO_PROXY", "")
        monkeypatch.setenv("no_proxy", "")
        await ask_at(server.url, key=None)
        await ask_at(server.url, key="ours")

    assert [headers["Authorization"] for headers in server.headers] == ["Bearer none", "Bearer ours"]
    assert "ambient" not in str(server.headers)


async def test_a_query_in_the_base_url_stays_a_query():
    async with ScriptedModel() as server:
        assert await ask_at(f"{server.url}?api-version=2025-04-01") == "OK."
    assert server.queries == ["api-version=2025-04-01"]


async def test_a_redirect_is_not_followed(chat):
    async with ScriptedModel() as elsewhere:
        with pytest.raises(ModelError, match="rejected"):
            await chat.answer_to(error(307, headers={"Location": f"{elsewhere.url}/chat/completions"}))


@pytest.fixture
async def private(tmp_path):
    """A server whose certificate a private authority signed, and that authority's file."""
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    async with ScriptedModel(ssl=context) as server:
        yield server, tmp_path / "ca.pem"


async def test_a_private_authority_is_trusted_only_when_named(private):
    server, ca_file = private
    assert await ask_at(server.url, Network(ca_file=ca_file)) == "OK."
    with pytest.raises(ModelError, match="unavailable"):
        await ask_at(server.url)


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
@pytest.mark.parametrize("secure", [False, True], ids=["http", "https"])
@pytest.mark.parametrize("hangs_up", [False, True], ids=["kept", "hung up"])
async def test_a_slow_stream_arrives_whole_however_its_connection_ends(chat, private, run, secure, hangs_up):
    server = private[0] if secure else chat.server
    server.otherwise = [*SLOW_WORDS, raw([chunk("stop", content="end")]), *[DISCONNECT] * hangs_up]

    async def ask_twice():
        async with Endpoint(server.url, "key", Network(ca_file=private[1])) as connection:
            slow = Chat(server, ChatModel(connection, "any-model", {}))
            return [(await slow.ask()).message.text for _ in range(2)]

    assert await asyncio.to_thread(run, ask_twice()) == ["word " * 30 + "end"] * 2
    assert hangs_up or len(server.connections) == 1


async def test_calls_go_through_the_proxy(private):
    server, ca_file = private
    target = server.url.split("/")[2]
    heads = []

    async def pipe(source, sink):
        with suppress(ConnectionError):
            while data := await source.read(65536):
                sink.write(data)
        sink.close()

    async def tunnel(reader, writer):
        heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
        far_reader, far_writer = await asyncio.open_connection(*target.split(":"))
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as proxy:
        address = f"http://me:pw@127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        assert await ask_at(server.url, Network(proxy=address, ca_file=ca_file)) == "OK."

    [head] = heads
    assert head.startswith(f"CONNECT {target} ")
    assert "Basic bWU6cHc=" in head

"""The client for vendors: reads are retried, writes never, and a failure says what it proves."""

import asyncio
import ssl
import time
from contextlib import AsyncExitStack

import pytest
import trustme
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from tests.support.relay import Proxy
from tools import Caller, http, tool
from tools.http import ClientCredentials, Header, Http, HttpError, UnclearWrite, basic, bearer
from tools.network import Network
from tools.toolbox import Toolbox

HANG_UP, SILENCE = object(), object()


class Vendor:
    """Gives the scripted replies in turn, and then `{}`."""

    def __init__(self, stack):
        self.stack, self.script, self.requests, self.grants = stack, [], [], []
        self.grant = {"expires_in": 3600}

    async def start(self, **options):
        self.server = RawTestServer(self._handle)
        await self.server.start_server(**options)
        self.stack.push_async_callback(self.server.close)
        self.url = str(self.server.make_url(""))
        return self

    async def client(self, *script, auth=None, network=None, **options):
        self.script += script
        client = Http(f"{self.url}/ex/1/", network or Network(), auth or bearer("t"), **options)
        return await self.stack.enter_async_context(client)

    async def oauth_client(self, *script):
        return await self.client(*script, auth=ClientCredentials(f"{self.url}/token", "id", "s", {"scope": "read"}))

    async def _handle(self, request):
        if request.path == "/token":
            self.grants.append(dict(await request.post()))
            token = {"access_token": f"t{len(self.grants)}", **(self.grant or {})}
            return web.json_response(token, status=404 if self.grant is None else 200)
        await request.read()
        self.requests.append(request)
        reply = self.script.pop(0) if self.script else {}
        if reply is HANG_UP:
            request.transport.close()
        if reply in (HANG_UP, SILENCE):
            await asyncio.sleep(60)
        if isinstance(reply, int):
            return web.json_response({"error": "SECRET"}, status=reply)
        return reply if isinstance(reply, web.Response) else web.json_response(reply)


@pytest.fixture
async def vendor(monkeypatch):
    monkeypatch.setattr(http, "READ_PAUSES", (0.001,) * 3)
    async with AsyncExitStack() as stack:
        yield await Vendor(stack).start()


@pytest.mark.parametrize(
    ("auth", "name", "value"),
    [
        (basic("a", "b"), "Authorization", "Basic YTpi"),
        (bearer("t"), "Authorization", "Bearer t"),
        (Header("x-key", "k1"), "x-key", "k1"),
    ],
)
async def test_a_call_keeps_the_prefix_and_carries_the_credential(vendor, auth, name, value):
    client = await vendor.client({"a": 1}, auth=auth)
    assert await client.get("/users", {"q": "a+b@x&y=1"}) == {"a": 1}
    (request,) = vendor.requests
    assert (request.path, dict(request.query), request.headers[name]) == ("/ex/1/users", {"q": "a+b@x&y=1"}, value)
    assert value not in repr(auth)


async def test_a_read_outlasts_passing_faults(vendor):
    assert await (await vendor.client(503, HANG_UP, 500, [1])).get("/x") == [1]


@pytest.mark.parametrize(("script", "tries"), [([503] * 9, 4), ([404], 1), ([401], 1)])
async def test_a_read_gives_up_without_quoting_the_reply(vendor, script, tries):
    with pytest.raises(HttpError) as raised:
        await (await vendor.client(*script)).get("/x")
    assert (raised.value.status, len(vendor.requests)) == (script[0], tries)
    assert "SECRET" not in repr(raised.value)


async def test_a_silent_server_fails_a_read_within_the_patience(vendor):
    with pytest.raises(HttpError):
        await asyncio.wait_for((await vendor.client(SILENCE, SILENCE, patience=0.1)).get("/x"), 30)


async def test_a_short_rate_limit_is_waited_out(vendor):
    client, began = await vendor.client(web.Response(status=429, headers={"Retry-After": "1"}), [1]), time.monotonic()
    assert await client.get("/x") == [1]
    assert time.monotonic() - began >= 0.99


async def test_a_long_rate_limit_fails_reads_without_asking_again(vendor):
    client = await vendor.client(web.Response(status=429, headers={"Retry-After": "600"}))
    for _ in range(2):
        with pytest.raises(HttpError, match="rate limit"):
            await client.get("/x")
    assert len(vendor.requests) == 1


@pytest.mark.parametrize("method", ["PUT", "POST"])
@pytest.mark.parametrize("reply", [HANG_UP, SILENCE, 500, 503, 408, 303, "<html>"])
async def test_a_write_that_may_have_landed_is_unclear_and_is_not_sent_again(vendor, method, reply):
    patience = 2 if reply is SILENCE else 30
    client = await vendor.client({}, web.Response(text=reply) if reply == "<html>" else reply, patience=patience)
    await client.get("/leaves-a-connection-open")
    with pytest.raises(UnclearWrite):
        await client.write(method, "/x", {})
    assert len(vendor.requests) == 2


@pytest.mark.parametrize("status", [400, 401, 403, 409, 422, 429])
async def test_a_refused_write_surely_changed_nothing(vendor, status):
    with pytest.raises(HttpError) as raised:
        await (await vendor.oauth_client(status)).write("PUT", "/x", {})
    assert (raised.value.status, raised.value.body, len(vendor.requests)) == (status, {"error": "SECRET"}, 1)


async def test_a_write_that_found_no_server_surely_changed_nothing(vendor):
    client = await vendor.client()
    await vendor.server.close()
    with pytest.raises(HttpError, match="cannot be reached"):
        await client.write("POST", "/x", {})


async def test_one_token_serves_all_calls_and_is_renewed_once_on_a_401(vendor):
    client = await vendor.oauth_client()
    await asyncio.gather(*(client.get("/x") for _ in range(5)))
    assert vendor.grants == [
        {"grant_type": "client_credentials", "client_id": "id", "client_secret": "s", "scope": "read"}
    ]
    vendor.script += [401, {}, 401, 401]
    await client.get("/x")
    assert vendor.requests[-1].headers["Authorization"] == "Bearer t2"
    with pytest.raises(HttpError):
        await client.get("/x")
    assert len(vendor.grants) == 3


@pytest.mark.parametrize(("grant", "grants"), [({"expires_in": 0.01}, 2), ({}, 1)])
async def test_a_token_is_renewed_when_it_expires(vendor, grant, grants):
    vendor.grant, client = grant, await vendor.oauth_client()
    await client.get("/x")
    await asyncio.sleep(0.02)
    await client.get("/x")
    assert len(vendor.grants) == grants


async def test_a_refused_grant_never_looks_like_a_missing_thing(vendor):
    vendor.grant = None
    with pytest.raises(HttpError, match="client id") as raised:
        await (await vendor.oauth_client()).get("/x")
    assert (raised.value.status, vendor.requests) == (401, [])


async def listed(client, **options):
    return [page async for page in client.pages("/x", {"n": 2}, following=lambda r: r.body.get("next"), **options)]


async def test_pages_follow_parameters_and_links(vendor):
    steps = [{"at": 1}, "/x?at=2", "/ex/1/x?at=3", f"{vendor.url}/ex/1/x?at=a%2Bb", None]
    assert len(await listed(await vendor.client(*({"next": step} for step in steps)))) == 5
    assert {request.path for request in vendor.requests} == {"/ex/1/x"}
    assert [request.query.get("at") for request in vendor.requests] == [None, "1", "2", "3", "a+b"]
    assert vendor.requests[1].query["n"] == "2"


async def test_pages_of_a_posted_query_move_their_cursor_in_the_body(vendor):
    await listed(await vendor.client({"next": {"at": 1}}), body={"q": "x"})
    assert await vendor.requests[1].json() == {"q": "x", "at": 1}


async def test_pages_that_never_end_raise(vendor):
    with pytest.raises(HttpError, match="do not end"):
        await listed(await vendor.client(*[{"next": "/x?at=1"}] * 3))


async def test_neither_a_link_nor_a_redirect_takes_the_credential_elsewhere(vendor):
    other = await Vendor(vendor.stack).start()
    links = [f"{other.url}/ex/1/x", f"{vendor.url}/ex/2/x", "/../2/x"]
    for reply in [web.Response(status=307, headers={"Location": links[0]}), *({"next": link} for link in links)]:
        with pytest.raises(HttpError):
            await listed(await vendor.client(reply))
    assert (len(vendor.requests), other.requests) == (4, [])


async def test_a_reply_is_bounded(vendor, monkeypatch):
    monkeypatch.setattr(http, "REPLY_BYTES", 100)
    with pytest.raises(HttpError, match="too large"):
        await (await vendor.client(["x" * 200])).get("/x")


async def test_calls_go_through_the_proxy_and_trust_only_known_authorities(vendor, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    secure = await Vendor(vendor.stack).start(ssl=tls)
    with pytest.raises(HttpError, match="SSL_CERT_FILE"):
        await (await secure.client()).write("POST", "/x", {})
    async with Proxy() as proxy:
        assert await (await secure.client([1], network=Network(proxy.url, "", tmp_path / "ca.pem"))).get("/x") == [1]
        assert proxy.ports == {secure.server.port}


async def test_a_write_is_not_sent_once_its_tools_time_is_up_even_if_the_cancellation_comes_late(vendor):
    client, writes = await vendor.client(), []

    @tool()
    async def file_it() -> None:
        """Files it."""
        writes.append(asyncio.create_task(client.write("POST", "/tickets", {"title": "Mouse"})))
        time.sleep(0.2)  # noqa: ASYNC251  The whole process is paused.
        await asyncio.shield(writes[0])

    toolbox = Toolbox([file_it], {}, timeout=0.1)
    with pytest.raises(TimeoutError):
        await toolbox.run(toolbox.parse("file_it", "{}"), Caller("U1", "Alice"))
    with pytest.raises(UnclearWrite):
        await writes[0]
    assert vendor.requests == []

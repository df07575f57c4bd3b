"""The one HTTP client for vendors' JSON APIs: sign-in, paging, rate limits, and what a failure proves."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import aiohttp
from aiohttp.abc import AbstractStreamWriter
from yarl import URL

from tools.deadline import is_late
from tools.network import Network

HEADERS = {"Accept": "application/json", "User-Agent": "Deskhand"}
REPLY_BYTES = 20_000_000
PAGE_LIMIT = 2000
READ_PAUSES = (0.2, 1.0, 3.0)
WORTH_RETRYING = {None, 408, 429, 500, 502, 503, 504, 529}
# Each is raised before a byte of the request has left.
NOT_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)

Params = Mapping[str, str | int]


class HttpError(Exception):
    """A read failed, or a write surely changed nothing. Its text is ours, and fit for an operator; `body` is not."""

    def __init__(self, reason: str, status: int | None = None, body: Any = None) -> None:
        super().__init__(reason)
        self.status = status
        self.body = body


class UnclearWrite(Exception):
    """A write may have been carried out. It is no `HttpError`, so that nothing takes it for a refusal."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: Any
    """Parsed JSON. None if there was none."""
    next_link: str | None
    """From the `Link` header."""


@dataclass(frozen=True)
class Header:
    """A credential that never changes."""

    name: str
    value: str = field(repr=False)


def basic(user: str, password: str) -> Header:
    return Header("Authorization", aiohttp.encode_basic_auth(user, password))


def bearer(token: str) -> Header:
    return Header("Authorization", f"Bearer {token}")


@dataclass(frozen=True)
class ClientCredentials:
    """OAuth's grant of that name. `extra` holds further form fields, such as `scope`."""

    token_url: str
    client_id: str
    client_secret: str = field(repr=False)
    extra: Mapping[str, str] = field(default_factory=dict)


class Http:
    """Calls to one API. Paths are added to `base_url`, whose own path is kept. No redirect is followed.

    `patience` is the seconds that one call may take, with its retries and its waits for a rate limit.
    """

    def __init__(
        self,
        base_url: str,
        network: Network,
        auth: Header | ClientCredentials | None,
        *,
        patience: float = 60,
    ) -> None:
        self.base_url = str(URL(base_url)).rstrip("/")
        self._network = network
        self._auth = auth
        self._patience = patience
        self._token: Header | None = None
        self._token_until = 0.0
        self._signing_in = asyncio.Lock()
        self._limited_until = 0.0

    async def __aenter__(self) -> Self:
        # Each write gets a new connection: on an idle one that the server had dropped, its outcome would be unclear.
        self._reads, self._writes = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(ssl=self._network.tls, limit=20, force_close=single_use),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=self._patience, connect=self._patience / 2),
                middlewares=[_never_resend],
            )
            for single_use in (False, True)
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._reads.close()
        await self._writes.close()

    async def get(self, path: str, params: Params | None = None) -> Any:
        return (await self.read(path, params)).body

    async def find(self, path: str, params: Params | None = None, absent: Collection[int] = (404,)) -> Any:
        """Like `get`, but None for a thing that is not there."""
        try:
            return await self.get(path, params)
        except HttpError as error:
            if error.status not in absent:
                raise
            return None

    async def read(self, path: str, params: Params | None = None, *, body: Any = None) -> Reply:
        """A GET, or with `body` a POST that changes nothing. Retried while that may help. Raises `HttpError`."""
        url, deadline = self._url(path, params), time.monotonic() + self._patience
        try:
            async with asyncio.timeout(self._patience):
                for pause in READ_PAUSES:
                    try:
                        return await self._read_once(url, body, deadline)
                    except HttpError as error:
                        if error.status not in WORTH_RETRYING or time.monotonic() + 2 * pause > deadline:
                            raise
                    await asyncio.sleep(pause)
                return await self._read_once(url, body, deadline)
        except TimeoutError:
            raise HttpError("it did not answer in time") from None

    async def pages(
        self,
        path: str,
        params: Params | None = None,
        *,
        following: Callable[[Reply], str | Params | None],
        body: Mapping[str, Any] | None = None,
    ) -> AsyncIterator[Any]:
        """Each page's JSON. `following` gives the next page's link, or the parameters that change, or None at the end.

        With `body`, those parameters go into it. A listing that cannot be finished raises: it never just stops.
        """
        before = None
        for _ in range(PAGE_LIMIT):
            reply = await self.read(path, params, body=body)
            yield reply.body
            step = following(reply)
            if not step:
                return
            if step == before:
                break
            before = step
            if isinstance(step, str):
                path, params = step, None
            elif body is None:
                params = {**(params or {}), **step}
            else:
                body = {**body, **step}
        raise HttpError("its pages do not end")

    async def write(
        self, method: str, path: str, body: Any, params: Params | None = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """Sent at most once. Raises `HttpError` if nothing can have changed, and otherwise `UnclearWrite`."""
        url, credential = self._url(path, params), await self._credential()
        try:
            return await self._send(self._writes, method, url, credential, headers, data=_InTime(body))
        except HttpError as error:
            refused = error.status is not None and 400 <= error.status < 500 and error.status != 408
            if refused or isinstance(error.__cause__, NOT_CONNECTED):
                raise
            raise UnclearWrite(str(error)) from error

    def _url(self, path: str, params: Params | None) -> URL:
        base = URL(self.base_url)
        prefix = base.raw_path.rstrip("/")
        try:
            # A relative link may lack the prefix: Confluence's do, behind Atlassian's gateway.
            bare = path.startswith("/") and not path.startswith(f"{prefix}/")
            url = URL(self.base_url + path) if bare else base.join(URL(path))
        except ValueError:
            raise HttpError("it gave a link that is no URL") from None
        here = (url.scheme, url.host, url.port, url.user) == (base.scheme, base.host, base.port, base.user)
        if not (here and url.raw_path.startswith(f"{prefix}/")):
            raise HttpError("it gave a link to another address than the configured one")
        return url.update_query(params) if params else url

    async def _read_once(self, url: URL, body: Any, deadline: float) -> Reply:
        if self._limited_until > deadline:
            raise HttpError("its rate limit is used up", 429)
        await asyncio.sleep(max(0, self._limited_until - time.monotonic()))
        method, credential = "GET" if body is None else "POST", await self._credential()
        try:
            return await self._send(self._reads, method, url, credential, json=body)
        except HttpError as error:
            if error.status != 401 or not isinstance(self._auth, ClientCredentials):
                raise
        return await self._send(self._reads, method, url, await self._credential(), json=body)

    async def _credential(self) -> Header | None:
        if not isinstance(self._auth, ClientCredentials):
            return self._auth
        async with self._signing_in:
            if self._token is None or time.monotonic() > self._token_until:
                self._token = await self._sign_in(self._auth)
            return self._token

    async def _sign_in(self, grant: ClientCredentials) -> Header:
        form = {"grant_type": "client_credentials", "client_id": grant.client_id, "client_secret": grant.client_secret}
        try:
            reply = await self._send(self._reads, "POST", URL(grant.token_url), None, data={**form, **grant.extra})
            token, life = reply.body["access_token"], float(reply.body.get("expires_in") or 300)
        except (HttpError, LookupError, TypeError, ValueError) as error:
            if isinstance(error, HttpError) and error.status in WORTH_RETRYING:
                raise
            # Always 401, or a 404 from the token's address would read as "no such ticket".
            raise HttpError("it refused the client id and secret", 401) from error
        self._token_until = time.monotonic() + 0.9 * life
        return bearer(token)

    async def _send(
        self,
        session: aiohttp.ClientSession,
        method: str,
        url: URL,
        credential: Header | None,
        headers: Mapping[str, str] | None = None,
        **content: Any,
    ) -> Reply:
        sent = {**HEADERS, **(headers or {}), **({credential.name: credential.value} if credential else {})}
        proxy = self._network.proxy_for(str(url))
        try:
            async with session.request(method, url, headers=sent, proxy=proxy, allow_redirects=False, **content) as got:
                if got.status == 401 and credential is self._token:
                    self._token = None
                if got.status in (429, 529) and session is self._reads:
                    wait = got.headers.get("Retry-After", "")
                    self._limited_until = time.monotonic() + (min(int(wait), 3600) if wait.isdecimal() else 1)
                return await _reply(got)
        except aiohttp.ClientConnectorCertificateError as error:
            raise HttpError("its certificate is not trusted (see SSL_CERT_FILE)") from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise HttpError("it cannot be reached") from error


class _InTime(aiohttp.JsonPayload):
    """A worker that wakes from a pause must not send a write that the others have given up for lost."""

    async def write_with_length(self, writer: AbstractStreamWriter, content_length: int | None) -> None:
        if is_late():
            raise TimeoutError
        await super().write_with_length(writer, content_length)


async def _never_resend(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """On these two errors aiohttp sends a PUT again by itself, and a Zendesk comment is a PUT."""
    try:
        return await send(request)
    except NOT_CONNECTED:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise HttpError("it dropped the connection") from error


async def _reply(got: aiohttp.ClientResponse) -> Reply:
    content = bytearray()
    async for chunk in got.content.iter_any():
        content += chunk
        if len(content) > REPLY_BYTES:
            raise HttpError("its reply is too large", got.status)
    try:
        body = json.loads(content) if content else None
    except ValueError:
        if got.status < 300:
            raise HttpError("its reply is not JSON", got.status) from None
        body = None
    if got.status >= 300:
        raise HttpError(f"it answered with status {got.status}", got.status, body)
    link = got.links.get("next")
    return Reply(got.status, got.headers, body, str(link["url"]) if link else None)

"""Carries the SDK's requests over aiohttp. Unlike the SDK's own transport, it can leave a stream unread for a while."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

import aiohttp
import httpx2

from tools.network import Network

CONNECT_SECONDS = 5


@dataclass
class Body(httpx2.AsyncByteStream):
    response: aiohttp.ClientResponse

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self.response.content.iter_any()

    async def aclose(self) -> None:
        self.response.release()

    async def gather(self, seconds: float) -> None:
        """Lets what arrives wait in the socket, where it wakes nobody."""
        if socket := self.response.connection and self.response.connection.transport:
            socket.pause_reading()
            await asyncio.sleep(seconds)  # If this is cancelled, the unfinished connection is closed, not reused.
            if not socket.is_closing():
                socket.resume_reading()


class Transport(httpx2.AsyncBaseTransport):
    """Each response has its `Body` in `extensions["body"]`."""

    def __init__(self, url: str, network: Network, patience: float) -> None:
        self._session = aiohttp.ClientSession(
            # No limit: the workers already bound the calls in flight.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=30, ssl=network.tls),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS, sock_read=patience),
            proxy=network.proxy_for(url),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        sent = await self._session.request(
            request.method, str(request.url), headers=dict(request.headers), data=request.content, allow_redirects=False
        )
        body = Body(sent)
        return httpx2.Response(sent.status, headers=sent.raw_headers, stream=body, extensions={"body": body})

    async def aclose(self) -> None:
        await self._session.close()

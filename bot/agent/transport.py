"""Carries the SDK's requests over aiohttp. Unlike the SDK's own transport, it lets tokens gather in the socket."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
import httpx2

from tools.network import Network

CONNECT_SECONDS = 5
GATHER_BYTES = 16_000


@dataclass
class Body(httpx2.AsyncByteStream):
    response: aiohttp.ClientResponse

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self.response.content.iter_any()

    async def aclose(self) -> None:
        self.response.release()

    def gather(self, seconds: float) -> None:
        """For that long, the kernel wakes us only for a lot of data, or for the connection's end.

        The simpler ways lose an answer's end if the server hangs up meanwhile: aiohttp discards what a sleeping reader
        has not taken, and uvloop what a paused TLS transport holds.
        """
        transport = self.response.connection and self.response.connection.transport
        if transport and sys.platform == "linux":  # Since 4.18 it wakes a reader as soon as the mark is lowered.
            _wake_at(GATHER_BYTES, transport)
            asyncio.get_running_loop().call_later(seconds, _wake_at, 1, transport)


def _wake_at(size: int, transport: asyncio.Transport) -> None:
    if not transport.is_closing() and (open_socket := transport.get_extra_info("socket")):
        with suppress(OSError):  # The server has just reset it.
            open_socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)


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

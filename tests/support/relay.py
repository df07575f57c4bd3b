"""Loopback relays that a test can cut and mend: one in front of Redis, and an HTTPS proxy."""

import asyncio
from contextlib import suppress


class _Joining:
    def __init__(self, scheme):
        self._scheme = scheme
        self._writers = []
        self.up = True

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._join, "127.0.0.1", 0)
        self.url = f"{self._scheme}://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.cut()
        self._server.close()

    def cut(self):
        self.up = False
        for writer in self._writers:
            writer.close()

    async def _join(self, reader, writer):
        if not self.up:
            return writer.close()
        far_reader, far_writer = await self._connect(reader, writer)
        self._writers += [writer, far_writer]
        await asyncio.gather(_pipe(reader, far_writer), _pipe(far_reader, writer))


class Relay(_Joining):
    def __init__(self, redis_url):
        super().__init__("redis")
        self._path = redis_url.removeprefix("unix://").partition("?")[0]

    async def _connect(self, _reader, _writer):
        return await asyncio.open_unix_connection(self._path)


class Proxy(_Joining):
    """It only ever connects to loopback. `ports` are those that it was asked for."""

    def __init__(self):
        super().__init__("http")
        self.ports = set()

    async def _connect(self, reader, writer):
        port = int((await reader.readuntil(b"\r\n\r\n")).split()[1].rpartition(b":")[2])
        self.ports.add(port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return await asyncio.open_connection("127.0.0.1", port)


async def _pipe(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()

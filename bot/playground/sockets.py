"""Slack's end of Socket Mode: the open connections, envelopes sent down them, and their acks."""

import asyncio
import random
import uuid
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from bot.playground.blocks import Json

MAX_CONNECTIONS = 10


@dataclass(eq=False)
class _Connection:
    socket: web.WebSocketResponse
    transport: asyncio.Transport | None
    retired: bool = False
    awaited: dict[str, asyncio.Future[Json | None]] = field(default_factory=dict)


class Sockets:
    def __init__(self, app_id: str) -> None:
        self.refusing = False
        self._app_id = app_id
        self._connections: list[_Connection] = []
        self._joined = asyncio.Event()
        self._chance = random.Random(0)

    @property
    def count(self) -> int:
        return len(self._live())

    def _live(self) -> list[_Connection]:
        return [each for each in self._connections if not each.retired]

    async def wait_for(self, count: int) -> None:
        while self.count < count:
            self._joined.clear()
            await self._joined.wait()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        if self.refusing:
            raise web.HTTPServiceUnavailable
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        if self.count >= MAX_CONNECTIONS:
            await socket.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            return socket
        connection = _Connection(socket, request.transport)
        self._connections.append(connection)
        try:
            hello = {"num_connections": self.count, "connection_info": {"app_id": self._app_id}}
            await socket.send_json({"type": "hello", **hello})
            self._joined.set()
            await self._read_acks(connection)
        except ConnectionError:
            pass  # The app went away in mid-frame, which is just another way to close.
        finally:
            self._connections.remove(connection)
            for ack in connection.awaited.values():
                if not ack.done():
                    ack.set_result(None)
        return socket

    async def _read_acks(self, connection: _Connection) -> None:
        async for frame in connection.socket:
            if frame.type is WSMsgType.TEXT:
                with suppress(ValueError, KeyError, TypeError, asyncio.InvalidStateError):
                    reply = frame.json()  # Slack ignores junk, and acks that come late or twice.
                    connection.awaited[reply["envelope_id"]].set_result(reply.get("payload") or {})

    async def send(self, envelope: Json) -> Json | None:
        """Send down any one connection. Returns the ack's payload, or `None` if none can come."""
        if not (live := self._live()):
            return None
        connection, envelope_id = self._chance.choice(live), str(uuid.uuid4())
        ack: asyncio.Future[Json | None] = asyncio.get_running_loop().create_future()
        connection.awaited[envelope_id] = ack
        try:
            await connection.socket.send_json({"envelope_id": envelope_id, **envelope})
            return await ack
        except ConnectionError:
            return None
        finally:
            del connection.awaited[envelope_id]

    async def refresh(self, reason: str) -> None:
        for connection in self._live():
            connection.retired = True
            with suppress(ConnectionError):
                await connection.socket.send_json({"type": "disconnect", "reason": reason})

    def cut(self) -> None:
        for connection in self._connections:
            connection.retired = True
            if connection.transport:
                connection.transport.abort()

"""A Redis client that sends in one write all the commands that come up together, as they do in a burst."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from redis import exceptions
from redis.asyncio import Redis
from redis.asyncio.connection import AbstractConnection

from bot.store.cancelling import cancel_until_done


@dataclass(frozen=True)
class _Call:
    words: tuple[Any, ...]
    options: dict[str, Any]
    reply: asyncio.Future[Any]

    def succeed(self, result: Any) -> None:
        if not self.reply.done():
            self.reply.set_result(result)

    def fail(self, error: BaseException) -> None:
        if not self.reply.done():
            self.reply.set_exception(error)


class GatheringRedis(Redis):
    """No command waits for company, and none is sent twice. Not for blocking commands, which would hold up the rest.

    One that is refused fails alone, but a broken connection fails all that were on it. A caller who gives up cannot
    take back what was sent, so it may take effect until the socket times out.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._waiting: list[_Call] = []
        self._senders: dict[asyncio.Task[None], list[_Call]] = {}

    async def execute_command(self, *words: Any, **options: Any) -> Any:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._start_sender)
        self._waiting.append(call := _Call(words, options, loop.create_future()))
        return await call.reply

    async def aclose(self, close_connection_pool: bool | None = None) -> None:
        self._start_sender()  # So that those who wait are failed with the rest.
        await cancel_until_done(*self._senders, grace=1)
        await super().aclose(close_connection_pool)

    def _start_sender(self) -> None:
        calls, self._waiting = self._waiting, []
        if calls:
            sender = asyncio.create_task(self._send(calls))
            self._senders[sender] = calls
            sender.add_done_callback(self._fail_unanswered)

    async def _send(self, calls: list[_Call]) -> None:
        connection = await self.connection_pool.get_connection()  # type: ignore[no-untyped-call]
        try:
            packed = list(_packed(connection, calls))
            await connection.send_packed_command([piece for _, pieces in packed for piece in pieces])
            for call, _ in packed:
                try:
                    call.succeed(await self.parse_response(connection, call.words[0], **call.options))
                except Exception as error:
                    call.fail(error)
                    if not connection.is_connected:
                        raise exceptions.ConnectionError("An earlier command lost the connection.") from error
        except BaseException:
            await connection.disconnect(nowait=True)  # Its unread replies would go to the next callers.
            raise
        finally:
            await self.connection_pool.release(connection)

    def _fail_unanswered(self, sender: asyncio.Task[None]) -> None:
        error = None if sender.cancelled() else sender.exception()
        for call in self._senders.pop(sender):
            call.fail(error or exceptions.ConnectionError("The client was closed."))


def _packed(connection: AbstractConnection, calls: list[_Call]) -> Iterator[tuple[_Call, list[bytes]]]:
    for call in calls:
        if not call.reply.done():  # Whoever has given up meanwhile counts on nothing more being sent.
            try:
                yield call, connection.pack_command(*call.words)
            except Exception as error:
                call.fail(error)

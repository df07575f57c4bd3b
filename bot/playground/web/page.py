"""Serves the page on loopback: its files, a live feed of what a person sees, and what they do."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from aiohttp import web
from pydantic import ValidationError

from bot.errors import SetupError
from bot.playground.actor import Actor, NotPossible
from bot.playground.company.cast import Company
from bot.playground.web.deeds import read_deed
from bot.playground.web.guard import guard
from bot.playground.web.sight import Sight

STATIC = Path(__file__).with_name("static")
LARGEST_REQUEST = 16 * 2**20
FRAME_SECONDS = 0.03


@asynccontextmanager
async def serving_page(company: Company, port: int) -> AsyncIterator[str]:
    """Yields the page's address, which holds its secret."""
    secret, routes = secrets.token_hex(16), _Routes(company)
    app = web.Application(middlewares=[guard(secret)], client_max_size=LARGEST_REQUEST)
    app.router.add_get("/", routes.index)
    app.router.add_static("/static", STATIC)
    app.router.add_get("/as/{person}", routes.watch)
    app.router.add_post("/as/{person}", routes.act)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)  # An open page never hangs up.
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise SetupError(f"Port {port} cannot be used: {cause}. Leave out --port to get a free one.") from None
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/#{secret}"
    finally:
        await runner.cleanup()


class _Routes:
    def __init__(self, company: Company) -> None:
        self._company = company

    async def index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def act(self, request: web.Request) -> web.Response:
        try:
            return web.json_response(await read_deed(await request.read()).by(self._person(request)))
        except ValidationError:
            raise web.HTTPBadRequest(text="The playground could not read that request.") from None
        except NotPossible as refusal:
            raise web.HTTPConflict(text=str(refusal)) from None

    async def watch(self, request: web.Request) -> web.WebSocketResponse:
        person, socket, changed = self._person(request), web.WebSocketResponse(), asyncio.Event()
        await socket.prepare(request)
        unsubscribe = self._company.workspace.subscribe(lambda _: changed.set())
        feeding = asyncio.create_task(self._feed(socket, person, changed))
        try:
            async for _ in socket:
                pass  # The page sends nothing this way, but reading is how we learn that it has gone.
        finally:
            unsubscribe()
            feeding.cancel()
        return socket

    async def _feed(self, socket: web.WebSocketResponse, person: Actor, changed: asyncio.Event) -> None:
        with suppress(ConnectionError):
            while True:
                changed.clear()
                await socket.send_json(Sight(self._company, person).whole())
                await asyncio.sleep(FRAME_SECONDS)
                await changed.wait()

    def _person(self, request: web.Request) -> Actor:
        try:
            return self._company.person(request.match_info["person"])
        except NotPossible as refusal:
            raise web.HTTPNotFound(text=str(refusal)) from None

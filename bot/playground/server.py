"""The stand-in's server on loopback: it takes the app's Web API calls and sends it what happens."""

import asyncio
import json
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from ssl import SSLContext
from typing import Self

from aiohttp import web

from bot.playground.api.call import Call, Refusal, scope_for
from bot.playground.api.methods import ALL_SCOPES, METHODS, Method
from bot.playground.blocks import Json
from bot.playground.delivery import Delivery
from bot.playground.faults import Fault, How, Rule, take_fault
from bot.playground.files import File, Files
from bot.playground.payloads import message_events
from bot.playground.rate_limits import RateLimits
from bot.playground.recorded import adopt
from bot.playground.workspace import Change, Workspace

__all__ = ["Fault", "StandIn"]

_HOST = "127.0.0.1"
_JSON_IN_FORMS = ("blocks", "chunks", "metadata", "view", "attachments")
_SIGN_IN_PAGE = "<!DOCTYPE html><html><title>Slack</title><h1>Sign in to Playground</h1></html>"


class StandIn(Delivery):
    """Use it with `async with`. Routes of one's own go on `app` before that."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        enforce_rate_limits: bool = False,
        port: int = 0,
        ssl: SSLContext | None = None,
    ) -> None:
        super().__init__(workspace.app_id)
        self.workspace = workspace
        self.port = port
        self.bot_token = "xoxb-playground"
        self.app_token = "xapp-playground"
        self.scopes = set(ALL_SCOPES)
        self.enforce_rate_limits = enforce_rate_limits
        self.echo = True
        """Whether the bot's own posts and edits come back to it as events."""
        self.block_mismatch = False
        """Whether `chat.update` refuses to put other blocks in place of streamed text."""
        self.agent_features = True
        """Whether the workspace's plan has statuses and the stop button."""
        self.page_size = 1000
        self.files: Files = {}
        self.calls: list[tuple[str, Json]] = []
        self.refusals: list[tuple[str, str]] = []
        """The calls that were the app's own mistake."""
        self.throttled: list[str] = []
        """The methods of the calls that went over an enforced rate tier."""
        self.app = web.Application(client_max_size=8 * 2**20)
        self.app.router.add_route("*", "/api/{method}", self._serve_call)
        self.app.router.add_get("/socket", self._serve_socket)
        self.app.router.add_get("/files-pri/{file}/{name:.*}", self._serve_file)
        self._ssl = ssl
        self._rules: list[Rule] = []
        self._rate_limits = RateLimits()
        self._exit = AsyncExitStack()

    async def __aenter__(self) -> Self:
        # A held call would keep a graceful shutdown waiting.
        runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=0.05)
        await runner.setup()
        async with AsyncExitStack() as stack:
            stack.push_async_callback(runner.cleanup)
            stack.push_async_callback(self.close)
            stack.callback(self.workspace.subscribe(self._echo))
            await web.TCPSite(runner, _HOST, self.port, ssl_context=self._ssl, backlog=1024).start()
            self.port = runner.addresses[0][1]
            self._exit = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exit.aclose()

    @property
    def url(self) -> str:
        return f"{'https' if self._ssl else 'http'}://{_HOST}:{self.port}"

    @property
    def api_url(self) -> str:
        return f"{self.url}/api/"

    def fail(self, method: str, how: How, times: int | None = 1, when: Callable[[Json], bool] | None = None) -> None:
        if method not in METHODS:
            raise ValueError(f"The stand-in has no method {method}.")
        self._rules.append(Rule(method, how, times, when))

    def heal(self) -> None:
        """Forget every scheduled fault, and take connections again."""
        self._rules.clear()
        self.sockets.refusing = False

    async def connected(self, count: int = 1) -> None:
        await self.sockets.wait_for(count)

    async def disconnect(self, reason: str = "refresh_requested") -> None:
        """Ask each connection to reconnect. It gets no more envelopes."""
        await self.sockets.refresh(reason)

    def cut(self, *, refuse: bool = False) -> None:
        """Drop every connection without a word, and with `refuse` take none until `heal`."""
        self.sockets.refusing = refuse
        self.sockets.cut()

    async def deliver(self, body: Json, retry: int = 0) -> bool:
        """Send any event or interaction once, and say whether it was acknowledged."""
        adopt(self.workspace, body)
        return (await self.attempt(body, retry)).acked

    def upload(self, name: str, data: bytes, mimetype: str, *, stub: bool = False) -> Json:
        """An entry for a message's `files`. A stub, as Slack Connect sends, has nothing but the id."""
        file = File(self.workspace.mint_id("F"), name, data, mimetype, self.url)
        self.files[file.id] = file
        return file.stub() if stub else file.entry()

    def may_receive(self, body: Json) -> bool:
        event = body["event"]
        if event["type"] == "app_mention":
            return "app_mentions:read" in self.scopes
        return scope_for(event["channel_type"], "history") in self.scopes

    def _echo(self, change: Change) -> None:
        message = change.message
        if self.echo and message and message.user == self.workspace.bot_user_id and change.kind != "streamed":
            for body in filter(self.may_receive, message_events(self.workspace, message, change.previous)):
                self.in_background(self.publish(body))

    async def _serve_socket(self, request: web.Request) -> web.StreamResponse:
        if request.query.get("ticket") != self.app_token:
            raise web.HTTPUnauthorized
        return await self.sockets.serve(request)

    async def _serve_file(self, request: web.Request) -> web.Response:
        if request.headers.get("Authorization") != f"Bearer {self.bot_token}" or "files:read" not in self.scopes:
            return web.Response(text=_SIGN_IN_PAGE, content_type="text/html")  # With status 200, as Slack does.
        file = self.files.get(request.match_info["file"])
        if file is None:
            raise web.HTTPNotFound
        return web.Response(body=file.data, headers={"Content-Type": file.mimetype})

    async def _serve_call(self, request: web.Request) -> web.Response:
        name = request.match_info["method"]
        try:
            arguments = await _read_arguments(request)
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            in_arguments = arguments.pop("token", "")
            self.calls.append((name, arguments))
            method = self._authorize(name, token or in_arguments)
            return await self._answer(request, name, method, arguments)
        except Refusal as refusal:
            if not refusal.blameless:
                self.refusals.append((name, refusal.error))
            return self._reply(_explain(refusal, self.scopes))

    def _authorize(self, name: str, token: str) -> Method:
        method = METHODS.get(name)
        if method is None:
            raise Refusal("unknown_method")
        tokens = {"bot": self.bot_token, "app": self.app_token}
        if token != tokens[method.token]:
            if token in tokens.values():
                raise Refusal("not_allowed_token_type")
            raise Refusal("invalid_auth" if token else "not_authed")
        return method

    async def _answer(self, request: web.Request, name: str, method: Method, arguments: Json) -> web.Response:
        fault = take_fault(self._rules, name, arguments)
        if isinstance(fault, str):
            raise Refusal(fault, blameless=True)
        if fault is Fault.SERVER_ERROR:
            return web.Response(status=500, text="Internal Server Error")
        if isinstance(fault, asyncio.Event):
            await fault.wait()
        if fault in (Fault.DROP_BEFORE, Fault.DROP_AFTER) and request.transport:
            request.transport.abort()
        if fault is Fault.DROP_BEFORE:
            return web.Response()
        if wait := 1 if fault is Fault.RATE_LIMIT else self._throttle(name, method, arguments):
            response = self._reply({"ok": False, "error": "ratelimited"}, 429)
            response.headers["Retry-After"] = str(wait)
            return response
        socket_url = f"{self.url.replace('http', 'ws', 1)}/socket?ticket={self.app_token}"
        switches = self.block_mismatch, self.page_size, self.agent_features
        call = Call(self.workspace, arguments, self.scopes, socket_url, *switches, self.files)
        if method.scope:
            call.need(method.scope)
        self.workspace.expire_streams()
        return self._reply({"ok": True, **method.run(call)})

    def _throttle(self, name: str, method: Method, arguments: Json) -> int:
        if not self.enforce_rate_limits:
            return 0
        channel = str(arguments.get("channel"))
        if wait := self._rate_limits.admit(name, method.rates, channel, self.workspace.now()):
            self.throttled.append(name)
        return wait

    def _reply(self, body: Json, status: int = 200) -> web.Response:
        headers = {"x-oauth-scopes": ",".join(sorted(self.scopes))}
        return web.json_response(body, status=status, headers=headers)


async def _read_arguments(request: web.Request) -> Json:
    arguments: Json = dict(request.query)
    if request.content_type != "application/json":
        arguments.update(await request.post())
    elif raw := await request.read():
        try:
            arguments.update(json.loads(raw))
        except (ValueError, TypeError):
            raise Refusal("invalid_json") from None
    for name in _JSON_IN_FORMS:
        if isinstance(arguments.get(name), str):
            with suppress(ValueError):  # Left as a string, it is refused by the method that reads it.
                arguments[name] = json.loads(arguments[name])
    return {name: value for name, value in arguments.items() if value is not None}


def _explain(refusal: Refusal, scopes: set[str]) -> Json:
    body: Json = {"ok": False, "error": refusal.error}
    if refusal.error == "missing_scope":
        return body | {"needed": refusal.detail, "provided": ",".join(sorted(scopes))}
    if refusal.detail:
        body["response_metadata"] = {"messages": [f"[ERROR] {refusal.detail}"]}
    return body

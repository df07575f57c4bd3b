"""What the stand-ins for Confluence and Guide share: a server on loopback, sign-in, failures and schema checks."""

import re
from contextlib import asynccontextmanager

from aiohttp import encode_basic_auth, web
from aiohttp.test_utils import TestServer

from bot.settings import load_settings
from bot.wiring.sources import open_sources

CREDENTIALS = ("Bearer granted", encode_basic_auth("bot@example.com", "SECRET"))


class Vendor:
    prefix = ""

    def __init__(self):
        self.requests = []
        self.faults = []
        self.failures = {}
        """A pattern of path and query, to the statuses with which it is answered next."""

    @asynccontextmanager
    async def serving(self):
        app = web.Application()
        app.router.add_post("/oauth/tokens", self._grant)
        app.router.add_get("/{path:.*}", self._get)
        async with TestServer(app, host="127.0.0.1") as server:
            self.url = str(server.make_url("")).rstrip("/")
            yield self
        assert self.faults == []

    @asynccontextmanager
    async def source(self, **changes):
        async with open_sources(load_settings(_env_file=None, **self.settings() | changes)) as [source]:
            yield source

    async def read(self, **changes):
        async with self.source(**changes) as source:
            return await source.read()

    async def check(self, **changes):
        async with self.source(**changes) as source:
            return [(finding.verdict, f"{finding.text} {finding.fix}") for finding in await source.check()]

    async def _grant(self, request):
        form = await request.post()
        if (form["grant_type"], form["client_secret"]) != ("client_credentials", "SECRET"):
            raise web.HTTPUnauthorized
        return web.json_response({"access_token": "granted"})

    async def _get(self, request):
        if request.headers.get("Authorization") not in CREDENTIALS or not request.path.startswith(self.prefix):
            raise web.HTTPUnauthorized
        path = request.path.removeprefix(self.prefix)
        self.requests.append((path, dict(request.query)))
        spec = self.spec_for(path)
        self.faults += spec.faults("GET", path, request.query)
        for pattern, statuses in self.failures.items():
            if statuses and re.search(pattern, request.path_qs):
                return web.json_response({}, status=statuses.pop(0), headers={"Retry-After": "0"})
        reply = self.answer(path, request.query)
        self.faults += spec.reply_faults("GET", path, _without_nulls(reply))
        return web.json_response(reply)


def _without_nulls(value):
    """Both vendors send null where their schemas forbid it."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value

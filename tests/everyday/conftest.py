"""The everyday tools as the app opens them, with a real Redis and loopback stand-ins for the outside services."""

import json
from contextlib import AsyncExitStack

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from redis.asyncio import Redis

from bot.settings import Settings
from bot.wiring.everyday import open_everyday
from tools import Caller
from tools.toolbox import Toolbox

ALICE = Caller("U1", "Alice", time_zone="Asia/Shanghai")
PLACES = [
    {"name": "Beijing", "latitude": 39.9, "longitude": 116.4, "admin1": "Beijing", "country": "China"},
    {"name": "Paris", "latitude": 48.85, "longitude": 2.35, "country": "France", "country_code": "FR"},
    {"name": "Paris", "latitude": 33.66, "longitude": -95.56, "admin1": "Texas", "country_code": "US"},
]
DAILY = {
    "weather_code": [0, 63],
    "temperature_2m_min": [-3.5, 1.0],
    "temperature_2m_max": [6.0, 4.5],
    "precipitation_sum": [0.0, 12.4],
    "precipitation_probability_max": [None, 90],
}


class Outside:
    """Open-Meteo and SearXNG, as their documentation describes them. `instead` replaces the next reply."""

    def __init__(self):
        self.asked = []
        self.instead = None
        self.hits = [{"url": "https://example.com/museum", "title": "The museum", "content": "Indoors."}]
        self.unresponsive = []

    async def serve(self, request):
        self.asked.append(request)
        if self.instead is not None:
            reply, self.instead = self.instead, None
            return reply
        answer = {"/v1/search": self._places, "/v1/forecast": self._forecast, "/searx/search": self._search}
        return web.json_response(answer[request.path](request.query))

    def _places(self, query):
        found = [place for place in PLACES if place["name"] == query["name"]]
        return {"results": found} if found else {"generationtime_ms": 0.5}

    def _forecast(self, query):
        assert (query["timezone"], query["forecast_days"]) == ("auto", "2")
        daily = {name: DAILY[name] for name in query["daily"].split(",")}
        return {"current": {query["current"]: 2.5}, "daily": {"time": ["2027-01-02", "2027-01-03"], **daily}}

    def _search(self, query):
        assert query["format"] == "json"
        return {"query": query["q"], "results": self.hits, "unresponsive_engines": self.unresponsive}


class Tools:
    def __init__(self, tools, services):
        self.box, self.services = Toolbox(tools, services, timeout=5), services

    def call(self, name, **arguments):
        return self.box.parse(name, json.dumps(arguments))

    async def __call__(self, name, caller=ALICE, key="key", **arguments):
        return await self.box.run(self.call(name, **arguments), caller, key)


@pytest.fixture
async def outside():
    outside, app = Outside(), web.Application()
    app.router.add_get("/{path:.*}", outside.serve)
    async with TestServer(app, host="127.0.0.1") as server:
        outside.url = f"http://127.0.0.1:{server.port}"
        outside.settings = {"open_meteo_url": outside.url, "searxng_url": f"{outside.url}/searx/"}
        yield outside


@pytest.fixture
async def redis(redis_url):
    async with Redis.from_url(redis_url, decode_responses=True) as redis:
        await redis.flushall()
        yield redis


@pytest.fixture
async def open_tools(redis):
    async with AsyncExitStack() as stack:

        async def open_tools(**settings):
            return Tools(*await stack.enter_async_context(open_everyday(Settings(_env_file=None, **settings), redis)))

        yield open_tools


@pytest.fixture
async def use(open_tools):
    return await open_tools()

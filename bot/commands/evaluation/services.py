"""Stand-ins for Open-Meteo and SearXNG, which answer from a file of scenarios."""

import asyncio
from datetime import date, timedelta

from aiohttp import web

from bot.commands.evaluation.scenarios import Suite, matches

_DAYS: dict[str, dict[str, float]] = {
    "rain": {"weather_code": 63, "precipitation_sum": 14.2, "precipitation_probability_max": 95},
    "clear": {"weather_code": 0, "precipitation_sum": 0, "precipitation_probability_max": 0},
}


class Services:
    def __init__(self, suite: Suite, app: web.Application) -> None:
        self.hang = False
        """Replies begin and never end, so that a tool runs into its time limit."""
        self._weather = list(suite.weather.items())
        self._pages = suite.web
        app.router.add_get("/v1/search", self._places)
        app.router.add_get("/v1/forecast", self._forecast)
        app.router.add_get("/search", self._search)

    async def _places(self, request: web.Request) -> web.StreamResponse:
        asked = request.query["name"].casefold()
        places = [
            {"name": name, "country": country, "latitude": index, "longitude": 0}  # The forecast is asked for by it.
            for index, (place, _) in enumerate(self._weather)
            for name, _, country in [place.partition(", ")]
            if name.casefold() == asked
        ]
        return await self._reply(request, {"results": places})

    async def _forecast(self, request: web.Request) -> web.StreamResponse:
        _, sky = self._weather[int(float(request.query["latitude"]))]
        day = {**_DAYS[sky], "temperature_2m_min": 12, "temperature_2m_max": 19}
        dates = [str(date.today() + timedelta(days)) for days in (0, 1)]
        daily = {"time": dates, **{name: [value, value] for name, value in day.items()}}
        return await self._reply(request, {"current": {"temperature_2m": 16}, "daily": daily})

    async def _search(self, request: web.Request) -> web.StreamResponse:
        found = [page for page in self._pages if matches(page.found_by, request.query["q"])]
        return await self._reply(request, {"results": [page.model_dump(exclude={"found_by"}) for page in found]})

    async def _reply(self, request: web.Request, body: object) -> web.StreamResponse:
        if self.hang:
            await web.StreamResponse().prepare(request)
            await asyncio.Future()
        return web.json_response(body)

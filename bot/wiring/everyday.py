"""The everyday tools that the settings allow, and the services that they ask for."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from redis.asyncio import Redis

from bot.settings import Settings
from tools.everyday.calculator import calculator
from tools.everyday.clock import get_current_time
from tools.everyday.notebook import Notebook
from tools.everyday.notes import NOTE_TOOLS
from tools.everyday.weather import OpenMeteo, get_weather
from tools.everyday.web import Searxng, search_web
from tools.http import Http
from tools.registry import Tool


@asynccontextmanager
async def open_everyday(settings: Settings, redis: Redis) -> AsyncIterator[tuple[list[Tool], dict[type, object]]]:
    tools = [get_current_time, calculator, *NOTE_TOOLS]
    services: dict[type, object] = {Notebook: Notebook(redis)}
    async with AsyncExitStack() as stack:

        async def connect(url: str) -> Http:
            # With time to spare, so that a silent service ends as the tool's own timeout.
            http = Http(url, settings.network(), auth=None, patience=2 * settings.tool_seconds)
            return await stack.enter_async_context(http)

        if url := settings.open_meteo_url:
            # Open-Meteo's free and paid hosts each have a geocoder beside them.
            beside = url.replace("api.open-meteo.com", "geocoding-api.open-meteo.com")
            geocoder = await connect(settings.open_meteo_geocoding_url or beside)
            services[OpenMeteo] = OpenMeteo(await connect(url), geocoder, settings.open_meteo_api_key)
            tools.append(get_weather)
        if settings.searxng_url:
            services[Searxng] = Searxng(await connect(settings.searxng_url))
            tools.append(search_web)
        yield tools, services

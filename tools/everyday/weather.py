"""Today's and tomorrow's weather, from Open-Meteo."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from tools.everyday.outside import fetch
from tools.http import Http
from tools.registry import ToolError, tool

SERVICE = "Open-Meteo"
CREDIT = "Weather data by Open-Meteo.com"  # Its licence, CC BY 4.0, asks for this.

_WMO_CODES = {
    0: "clear",
    1: "mainly clear",
    2: "partly cloudy",
    3: "overcast",
    45: "fog",
    48: "freezing fog",
    51: "light drizzle",
    53: "drizzle",
    55: "dense drizzle",
    56: "freezing drizzle",
    57: "dense freezing drizzle",
    61: "light rain",
    63: "rain",
    65: "heavy rain",
    66: "freezing rain",
    67: "heavy freezing rain",
    71: "light snow",
    73: "snow",
    75: "heavy snow",
    77: "snow grains",
    80: "light rain showers",
    81: "rain showers",
    82: "violent rain showers",
    85: "snow showers",
    86: "heavy snow showers",
    95: "thunderstorm",
    96: "thunderstorm with hail",
    99: "thunderstorm with heavy hail",
}

# The geocoder takes 北京 for a village near Chongqing, and Beijing for the capital.
City = Annotated[str, Field(min_length=2, max_length=100, description="In English. May be: city, state or country.")]


@dataclass(frozen=True)
class Day:
    date: str
    conditions: str
    low_celsius: float | None
    high_celsius: float | None
    precipitation_mm: float | None
    precipitation_chance_percent: float | None


@dataclass(frozen=True)
class Weather:
    place: str
    now_celsius: float | None
    today: Day
    tomorrow: Day
    source: str = CREDIT


class _Place(BaseModel):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    country_code: str = ""

    def label(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.name, self.admin1, self.country))))

    def lies_in(self, regions: list[str]) -> bool:
        own = {self.admin1.casefold(), self.country.casefold(), self.country_code.casefold()}
        return all(region.casefold() in own for region in regions if region)


class _Places(BaseModel):
    results: list[_Place] = []  # Left out when nothing matches.


_TwoDays = tuple[float | None, float | None]  # Null where the region's weather model lacks the figure.


class _Daily(BaseModel):
    time: tuple[str, str]
    weather_code: tuple[int | None, int | None]
    temperature_2m_min: _TwoDays
    temperature_2m_max: _TwoDays
    precipitation_sum: _TwoDays
    precipitation_probability_max: _TwoDays

    def day(self, index: int) -> Day:
        code = self.weather_code[index]
        return Day(
            self.time[index],
            "unknown" if code is None else _WMO_CODES.get(code, f"WMO code {code}"),
            self.temperature_2m_min[index],
            self.temperature_2m_max[index],
            self.precipitation_sum[index],
            self.precipitation_probability_max[index],
        )


class _Current(BaseModel):
    temperature_2m: float | None


class _Forecast(BaseModel):
    current: _Current
    daily: _Daily


class OpenMeteo:
    def __init__(self, forecasts: Http, geocoder: Http, api_key: str | None) -> None:
        self._forecasts = forecasts
        self._geocoder = geocoder
        self._key = {"apikey": api_key} if api_key else {}

    async def weather(self, city: str) -> Weather:
        place = await self._find(city)
        asked: dict[str, str | int] = {
            "latitude": str(place.latitude),
            "longitude": str(place.longitude),
            "current": "temperature_2m",
            "daily": ",".join(name for name in _Daily.model_fields if name != "time"),
            "forecast_days": 2,
            "timezone": "auto",  # Otherwise a day runs from midnight in Greenwich.
        }
        forecast = await fetch(SERVICE, self._forecasts, "/v1/forecast", {**asked, **self._key}, _Forecast)
        return Weather(place.label(), forecast.current.temperature_2m, forecast.daily.day(0), forecast.daily.day(1))

    async def _find(self, city: str) -> _Place:
        name, *regions = map(str.strip, city.split(","))  # The geocoder matches a place's own name only.
        found = await fetch(SERVICE, self._geocoder, "/v1/search", {"name": name, "count": 20, **self._key}, _Places)
        for place in found.results:
            if place.lies_in(regions):
                return place
        others = "; ".join(place.label() for place in found.results[:5])
        raise ToolError("not_found", f"No such place. Close matches: {others}." if others else "No such place.")


@tool(read_only=True, shareable=True, leaves_company=True)
async def get_weather(open_meteo: OpenMeteo, city: City) -> Weather:
    """A city's weather, today and tomorrow."""
    return await open_meteo.weather(city)

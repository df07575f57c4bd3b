"""Weather and web search, against loopback stand-ins."""

import pytest
from aiohttp import web
from structlog.testing import capture_logs

from tools import ToolError


@pytest.fixture
async def use(open_tools, outside):
    return await open_tools(**outside.settings)


@pytest.mark.parametrize(
    ("setting", "leaving"), [(None, []), ("open_meteo_url", ["get_weather"]), ("searxng_url", ["search_web"])]
)
async def test_a_tool_that_leaves_the_company_is_off_until_its_url_is_set(open_tools, outside, setting, leaving):
    box = (await open_tools(**{setting: outside.url} if setting else {})).box
    assert [schema.name for schema in box.schemas if box.find(schema.name).leaves_company] == leaving
    assert len(box.schemas) == 5 + len(leaving)


async def test_the_weather_is_for_today_and_tomorrow_at_the_place_found(use, outside):
    weather = await use("get_weather", city="Beijing")

    assert (weather["place"], weather["now_celsius"]) == ("Beijing, China", 2.5)
    assert list(weather["today"].values()) == ["2027-01-02", "clear", -3.5, 6.0, 0.0, None]
    assert list(weather["tomorrow"].values()) == ["2027-01-03", "rain", 1.0, 4.5, 12.4, 90]
    assert [outside.asked[-1].query[name] for name in ("latitude", "longitude")] == ["39.9", "116.4"]


@pytest.mark.parametrize(
    ("city", "place"), [("Paris", "Paris, France"), ("Paris, texas", "Paris, Texas"), ("Paris, US", "Paris, Texas")]
)
async def test_a_state_or_country_chooses_among_namesakes(use, city, place):
    assert (await use("get_weather", city=city))["place"] == place


@pytest.mark.parametrize(("city", "message"), [("Atlantis", r"place\.$"), ("Paris, TX", "France; Paris, Texas")])
async def test_a_place_that_is_not_found_is_not_guessed(use, city, message):
    with pytest.raises(ToolError, match=message):
        await use("get_weather", city=city)


async def test_the_key_and_the_password_go_only_to_their_own_service(open_tools, outside):
    searxng = outside.settings["searxng_url"].replace("//", "//me:pw@")
    use = await open_tools(open_meteo_url=outside.url, open_meteo_api_key="paid", searxng_url=searxng)
    await use("get_weather", city="Beijing")
    await use("search_web", query="museums")

    sent = [(request.query.get("apikey"), request.headers.get("Authorization")) for request in outside.asked]
    assert sent == [("paid", None), ("paid", None), (None, "Basic bWU6cHc=")]


async def test_web_results_are_labelled_few_and_short(use, outside):
    odd = [{"url": None, "title": "An answer"}, {"url": "magnet:?xt=1"}, {"url": "https://example.com/bare"}]
    outside.hits = odd + [{"url": f"https://example.com/{n}", "title": "T", "content": "x" * 9000} for n in range(20)]

    found = await use("search_web", query="室内 venues & more")

    assert "not company guidance" in found["notice"]
    assert [page["url"].rpartition("/")[2] for page in found["results"]] == ["bare", "0", "1", "2", "3"]
    assert len(str(found)) < 3000
    assert outside.asked[0].query["q"] == "室内 venues & more"


async def test_a_query_is_words_and_never_a_command(use, outside):
    await use("search_web", query="!!g :fr <3 site:example.com help!")
    assert outside.asked[0].query["q"] == "g fr 3 site:example.com help!"


async def test_finding_nothing_is_told_apart_from_engines_that_failed(use, outside):
    outside.hits = []
    assert (await use("search_web", query="museums"))["results"] == []
    outside.unresponsive = [["duckduckgo", "CAPTCHA"]]
    with pytest.raises(ToolError, match="did not answer"):
        await use("search_web", query="museums")


@pytest.mark.parametrize(("name", "argument"), [("get_weather", "city"), ("search_web", "query")])
@pytest.mark.parametrize(
    ("status", "text", "why"), [(403, "SECRET", "403"), (200, "<p>SECRET", "not JSON"), (200, '["SECRET"]', "shape")]
)
async def test_a_failing_service_is_explained_without_anyones_words(use, outside, name, argument, status, text, why):
    outside.instead = web.Response(status=status, text=text)
    with capture_logs() as logs, pytest.raises(ToolError, match=why) as raised:
        await use(name, **{argument: "SECRET"})
    assert (raised.value.code, len(logs)) == ("tool_failed", 1)
    assert "SECRET" not in f"{logs}{raised.value}"

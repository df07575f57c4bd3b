"""The settings choose the sources, and a source that is set up by half is named."""

import pytest

from bot.errors import SetupError
from bot.settings import load_settings
from bot.wiring.sources import open_sources

NOWHERE = "http://127.0.0.1:9"
CONFLUENCE = {
    "confluence_url": NOWHERE,
    "confluence_spaces": "IT,HR",
    "confluence_email": "a",
    "confluence_api_token": "b",
}
GUIDE = {"zendesk_url": NOWHERE, "zendesk_client_id": "a", "zendesk_client_secret": "b", "guide_locales": "en-us"}


async def chosen(**settings):
    async with open_sources(load_settings(_env_file=None, **settings)) as sources:
        return [(source.name, source.remote) for source in sources]


async def test_a_name_changes_with_the_choice_of_articles_and_with_nothing_else(tmp_path):
    settings = {"kb_path": tmp_path} | CONFLUENCE | GUIDE
    usual = await chosen(**settings)
    assert [remote for _, remote in usual] == [False, True, True]
    assert await chosen(**settings | {"confluence_spaces": "HR, IT", "confluence_api_token": "c"}) == usual
    changes = {"kb_base_url": NOWHERE, "confluence_spaces": "IT", "confluence_everyone": "x", "guide_segments": "1"}
    for name, value in changes.items():
        assert len(set(await chosen(**settings | {name: value})) - set(usual)) == 1


async def test_zendesk_for_tickets_does_not_turn_guide_on():
    assert await chosen(**GUIDE | {"guide_locales": ""}) == []


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"confluence_spaces": "IT"}, "CONFLUENCE_URL"),
        (CONFLUENCE | {"confluence_spaces": ""}, "CONFLUENCE_SPACES"),
        (CONFLUENCE | {"confluence_spaces": "IT Help"}, "CONFLUENCE_SPACES"),
        (CONFLUENCE | {"confluence_api_token": ""}, "CONFLUENCE_API_TOKEN"),
        (CONFLUENCE | {"confluence_client_id": "a"}, "CONFLUENCE_API_URL"),
        ({"guide_locales": "en-us"}, "ZENDESK_URL"),
        (GUIDE | {"guide_locales": "../users"}, "GUIDE_LOCALES"),
        (GUIDE | {"guide_segments": "Signed-in users"}, "GUIDE_SEGMENTS"),
    ],
)
async def test_a_missing_or_wrong_setting_is_named(settings, named):
    with pytest.raises(SetupError, match=named):
        await chosen(**settings)

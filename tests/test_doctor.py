"""`deskhand doctor` finds each fault, says how to fix it, and prints no secret."""

import asyncio
import json
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from bot.commands.doctor import doctor
from bot.errors import SetupError
from tests.support.scripted_model import call, error
from tests.support.shared import ROOT


@pytest.fixture
def examine(closed_office, monkeypatch, capsys):
    closed_office.model.otherwise = call("list_my_tickets")
    closed_office.expects_refusals = True
    monkeypatch.chdir(closed_office.folder)

    async def examine(**settings):
        for name, value in {**closed_office.settings, "it_channel": closed_office.staff.id, **settings}.items():
            monkeypatch.setenv(name.upper(), str(value or ""))
        return await asyncio.to_thread(doctor, None), capsys.readouterr().out

    return examine


@pytest.fixture
async def configure(closed_office):
    """Changes a setting of the test's Redis, and puts it back."""
    redis, before = closed_office.redis, {}

    async def configure(name, value):
        before.update(await redis.config_get(name))
        await redis.config_set(name, value)

    yield configure
    for name, value in before.items():
        await redis.config_set(name, value)


async def test_a_sound_set_up_passes_and_gets_the_link_that_creates_the_app(closed_office, model):
    office = closed_office
    model.will(call("list_my_tickets"))
    code, output = await office.command("doctor", it_channel=office.staff.id, openai_api_key="sk-SECRET")
    assert (code, "warning" in output) == (0, False), output
    assert not any(secret in output for secret in ("SECRET", office.slack.bot_token, office.slack.app_token))
    (link,) = [line for line in output.splitlines() if line.startswith("https://api.slack.com/apps?")]
    assert json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0]) == yaml.safe_load(
        (ROOT / "manifest.yml").read_text()
    )


async def test_a_fault_makes_the_command_exit_non_zero(closed_office):
    code, output = await closed_office.command("doctor", slack_bot_token="xapp-SECRET")
    assert (code, "swapped" in output, "SECRET" in output) == (1, True, False)


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"slack_bot_token": None}, "SLACK_BOT_TOKEN is not set"),
        ({"slack_bot_token": "xoxb-wrong"}, "Slack refused SLACK_BOT_TOKEN"),
        ({"slack_app_token": "xapp-wrong"}, "connections:write"),
        ({"slack_app_token": None}, "SLACK_SIGNING_SECRET"),
        ({"it_channel": "C0NOWHERE"}, "IT_CHANNEL does not exist"),
        ({"help_channels": "C0NOWHERE"}, "not in C0NOWHERE of HELP_CHANNELS"),
        ({"redis_url": "unix:///nowhere"}, "REDIS_URL"),
        ({"ticket_system": "jira"}, "Jira needs JIRA_URL"),
        ({"tool_modules": "nowhere"}, "TOOL_MODULES"),
    ],
)
async def test_each_fault_is_named(examine, settings, told):
    well, output = await examine(**settings)
    assert (well, told in output) == (False, True), output


async def test_a_missing_scope_and_a_public_it_channel_are_faults(closed_office, examine):
    closed_office.slack.scopes -= {"im:write", "assistant:write"}
    _, output = await examine(it_channel=closed_office.help.id)
    assert "FAULT    The app lacks the scope im:write" in output
    assert "warning  Without the scope assistant:write" in output
    assert "FAULT    IT_CHANNEL is public" in output


@pytest.mark.parametrize(
    ("step", "told"),
    [("Hello!", "no valid tool call"), (call("x"), "no valid tool call"), (error(401), "OPENAI_API_KEY")],
)
async def test_the_model_must_make_a_real_tool_call(examine, model, step, told):
    model.will(step)
    well, output = await examine()
    assert (well, told in output) == (False, True)


async def test_a_staff_language_that_would_stop_deskhand_is_a_fault(examine):
    well, output = await examine(staff_locale="cn")
    assert (well, "STAFF_LOCALE must be one of" in output) == (False, True)


async def test_no_model_no_channel_and_an_unreadable_article_are_warnings(closed_office, examine):
    (closed_office.folder / "kb" / "old.md").write_bytes("# Café".encode("cp1252"))
    well, output = await examine(openai_base_url=None, it_channel=None)
    assert well
    assert all(told in output for told in ("basic mode", "Nobody sees the built-in desk's tickets", "old.md"))


async def test_a_redis_that_does_not_persist_is_a_fault(examine, configure):
    await configure("appendonly", "no")
    assert "Set appendonly to yes" in (await examine())[1]


async def test_a_redis_that_evicts_is_a_fault_and_serve_refuses_it(closed_office, examine, configure):
    await configure("maxmemory-policy", "allkeys-lru")
    assert "noeviction" in (await examine())[1]
    with pytest.raises(SetupError, match="allkeys-lru evicts keys"):
        await closed_office.start()

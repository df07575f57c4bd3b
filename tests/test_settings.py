"""Wrong or missing settings are named, with no traceback and no secret."""

import re

import pytest
from dotenv import dotenv_values

from bot.errors import SetupError
from bot.settings import Settings, load_settings
from tests.support.relay import Relay
from tests.support.shared import ROOT


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


def test_the_example_names_every_setting_with_its_default(dotenv):
    defaults = load_settings()
    dotenv.write_text(re.sub(r"(?m)^# (?=[A-Z_]+=)", "", (ROOT / ".env.example").read_text()))
    assert {name.lower() for name in dotenv_values(dotenv)} == Settings.model_fields.keys()
    assert load_settings() == defaults


def test_the_manual_explains_every_setting():
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in manual] == []


@pytest.mark.parametrize(
    "saved",
    [
        b"SLACK_BOT_TOKEN=xoxb-1\nPORT=81\n",
        b"export SLACK_BOT_TOKEN=\"xoxb-1\"\nexport PORT='81'",
        b"\xef\xbb\xbfSLACK_BOT_TOKEN=xoxb-1\r\nPORT=81\r\n",
        b'SLACK_BOT_TOKEN = "xoxb-1 "  \nPORT=81 # mine\nKB_PATH=\nREDIS_URL=" "\nMODEL_PARAMS=\nOTHER=1\n',
    ],
)
def test_dotenv_works_as_people_save_it(dotenv, saved):
    dotenv.write_bytes(saved)
    assert load_settings() == Settings(_env_file=None, slack_bot_token="xoxb-1", port=81)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("SLACK_BOT_TOKEN=xapp-SECRET", "SLACK_BOT_TOKEN: .*swapped"),
        ("SLACK_APP_TOKEN=xoxb-SECRET", "SLACK_APP_TOKEN: .*swapped"),
        ("SLACK_BOT_TOKEN=xoxp-SECRET", "SLACK_BOT_TOKEN: must start with xoxb-"),
        ("REDIS_URL=SECRET@localhost", "REDIS_URL: must be a URL"),
        ("REDIS_URL=redis://host:SECRET", "REDIS_URL: has a port"),
        ("REDIS_URL=redis://:a[SECRET]b@host", "REDIS_URL: .*percent-encoded"),
        ("REDIS_URL=redis://:SECRET/b@host", "REDIS_URL: .*percent-encoded"),
        ("DATA_DIR=~SECRET/data", "DATA_DIR: .*home folder"),
        ("CARD_SECONDS=inf", "CARD_SECONDS: .*finite"),
        ("OPENAI_BASE_URL=localhost:11434", "OPENAI_BASE_URL: must be a URL"),
        ("PORT=SECRET", "PORT: .*integer"),
        ("KB_PATH=nowhere", "KB_PATH: .*directory"),
        ("MODEL_PARAMS={SECRET", "MODEL_PARAMS: "),
        ("SSL_CERT_FILE=.env", "SSL_CERT_FILE: .*PEM"),
        ("TICKET_SYSTEM=paper", "TICKET_SYSTEM: .*builtin"),
    ],
)
def test_a_wrong_setting_is_named_and_its_value_is_not(dotenv, line, told):
    dotenv.write_text(line)
    with pytest.raises(SetupError, match=told) as raised:
        load_settings()
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize(
    "line",
    [
        *("REDIS_URL: redis://SECRET", "REDIS_URL:redis://SECRET", "REDIS_URL＝redis://SECRET", "redis://SECRET"),
        *('REDIS_URL="redis://SECRET', "set RT_TOKEN=SECRET", 'MODEL_PARAMS="{"a":1}"'),
    ],
)
def test_a_line_of_dotenv_that_cannot_be_read_is_named_and_not_skipped(dotenv, line):
    dotenv.write_text(f"# Mine\nPORT=81\n\n{line}\nHOST=localhost\n")
    with pytest.raises(SetupError, match=r"Line 4 of \.env") as raised:
        load_settings()
    assert "SECRET" not in str(raised.value)


def test_a_dotenv_in_another_encoding_is_named_as_such(dotenv):
    dotenv.write_text("PORT=81", encoding="utf-16")
    with pytest.raises(SetupError, match="UTF-8"):
        load_settings()


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"slack_bot_token": None}, "SLACK_BOT_TOKEN is not set"),
        ({"slack_app_token": None}, "SLACK_SIGNING_SECRET is not set"),
        ({"slack_bot_token": "xoxb-wrong"}, "Slack refused SLACK_BOT_TOKEN"),
        ({"slack_app_token": "xapp-wrong"}, "did not accept SLACK_APP_TOKEN"),
        ({"redis_url": None, "work": False}, "REDIS_URL is not set"),
        ({"redis_url": None, "receive": False}, "REDIS_URL is not set"),
    ],
)
async def test_a_start_that_cannot_work_names_the_setting(closed_office, settings, told):
    closed_office.expects_refusals = True
    with pytest.raises(SetupError, match=told):
        await closed_office.start(**settings)


async def test_a_port_in_use_is_named(office):
    with pytest.raises(SetupError, match="Change HOST or PORT"):
        await office.start(port=office.port)


async def test_with_redis_down_the_command_says_so_without_a_traceback(closed_office, redis_url):
    async with Relay(redis_url) as relay:
        relay.cut()
        code, output = await closed_office.command("serve", redis_url=relay.url)
    assert (code, output.count("\n")) == (1, 1)
    assert "REDIS_URL" in output


async def test_data_in_a_newer_format_is_refused_and_left_alone(closed_office):
    await closed_office.start()
    assert await closed_office.redis.get("deskhand:format") == "1"
    await closed_office.redis.set("deskhand:format", 2)
    with pytest.raises(SetupError, match=r"format 2.*Upgrade Deskhand"):
        await closed_office.restart()
    assert await closed_office.redis.get("deskhand:format") == "2"


async def test_an_unreadable_article_is_named_and_the_rest_are_served(closed_office, capfd):
    (closed_office.folder / "kb" / "old.md").write_bytes("# Café".encode("cp1252"))
    office = await closed_office.start()
    while (await office.get("/readyz"))[0] != 200:
        pass
    assert re.search(r"old\.md.*UTF-8", capfd.readouterr().err)


async def test_slacks_oauth_variables_do_not_change_how_bolt_runs(closed_office, alice, monkeypatch):
    monkeypatch.setenv("SLACK_CLIENT_ID", "1")
    monkeypatch.setenv("SLACK_CLIENT_SECRET", "2")
    await closed_office.start()
    await alice.dm("hello")
    assert await alice.waits_for("OK.")

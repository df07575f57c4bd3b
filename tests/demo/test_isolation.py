"""The demo reaches nothing real, and leaves nothing behind."""

import signal
import socket

import pytest

from bot.errors import SetupError
from bot.playground.company.settings import ARTICLES, BORROWED, demo_settings
from bot.playground.web.page import serving_page
from bot.settings import Settings


@pytest.mark.parametrize("value", ["real", '{"real": 1}'])
def test_no_setting_but_the_listed_ones_is_taken_from_the_user(company, tmp_path, monkeypatch, value):
    monkeypatch.chdir(tmp_path)
    clean = demo_settings(company.slack, tmp_path)
    others = [name.upper() for name in Settings.model_fields.keys() - BORROWED]
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name in others))
    assert demo_settings(company.slack, tmp_path).model_dump() == clean.model_dump()
    for name in others:
        monkeypatch.setenv(name, value)
    assert demo_settings(company.slack, tmp_path).model_dump() == clean.model_dump()
    assert (clean.redis_url, clean.ticket_system, clean.slack_api_url) == (None, "builtin", company.slack.api_url)


def test_the_model_and_the_articles_are_the_users(company, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert demo_settings(company.slack, tmp_path).kb_path == ARTICLES
    (tmp_path / ".env").write_text(f"KB_PATH={tmp_path}\nMODEL_NAME=from-file\nREAD_IMAGES=false\n")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    settings = demo_settings(company.slack, tmp_path)
    assert (settings.kb_path, settings.model_name, settings.openai_api_key) == (tmp_path, "from-file", "sk-test")
    assert not settings.read_images


@pytest.mark.parametrize(("arguments", "number"), [([], signal.SIGTERM), (["--terminal"], signal.SIGINT)])
async def test_a_signal_ends_it_and_removes_its_data(demo, model, tmp_path, arguments, number):
    running = await demo(*arguments, OPENAI_BASE_URL=model.url)
    await running.read_until("http://|/quit")
    assert list(tmp_path.glob("tmp/deskhand-demo-*/redis"))
    running.process.send_signal(number)
    assert await running.process.wait() == 0
    assert list(tmp_path.rglob("*")) == [tmp_path / "tmp"]


async def test_a_port_in_use_is_named(company):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match="Leave out --port"):
        async with serving_page(company, taken.getsockname()[1]):
            pass

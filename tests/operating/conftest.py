"""Runs the operator's commands beside a running Deskhand."""

import asyncio
import json

import pytest
import structlog
from typer.testing import CliRunner

from bot.cli import cli
from bot.store.embedded import embedded_redis


@pytest.fixture
def deskhand(closed_office, monkeypatch):
    """The command, in a thread: a process would take a second to start. A `SetupError` is raised as it is."""
    monkeypatch.chdir(closed_office.folder)

    async def run(*arguments, input=None, **settings):
        chosen = {"redis_url": closed_office.settings["redis_url"], "lease_seconds": 2, **settings}
        env = {name.upper(): None if value is None else str(value) for name, value in chosen.items()}
        logs = structlog.get_config()
        try:
            return await asyncio.to_thread(
                CliRunner().invoke, cli, list(map(str, arguments)), input=input, env=env, catch_exceptions=False
            )
        finally:
            structlog.configure(**logs)

    return run


@pytest.fixture
def report(deskhand):
    async def run(*arguments):
        return json.loads((await deskhand("report", "--json", *arguments)).stdout)

    return run


@pytest.fixture
def other_url(tmp_path):
    with embedded_redis(tmp_path / "other") as url:
        yield url

"""Runs the real bot against the stand-in for Slack, with a made-up company whose data is thrown away."""

import asyncio
import signal
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import uvloop

from bot import app
from bot.errors import SetupError
from bot.logs import Observer
from bot.playground.company.cast import NAME, Company
from bot.playground.company.settings import ARTICLES, demo_settings
from bot.playground.company.tickets import file_tickets
from bot.playground.journal import Event, trouble_line
from bot.playground.terminal.activity import Activity
from bot.playground.terminal.session import Session
from bot.playground.web.page import serving_page
from bot.settings import Settings
from bot.store.connection import open_store


def demo(*, terminal: bool, port: int) -> None:
    async def main() -> None:
        # From the very start, as a signal that killed us would leave a Redis and its folder behind.
        stop = asyncio.Event()
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        stopped = asyncio.create_task(stop.wait())
        await (_in_terminal(Company(), stopped) if terminal else _on_page(Company(), port, stopped))

    uvloop.run(main())


async def _on_page(company: Company, port: int, stopped: asyncio.Task[bool]) -> None:
    told: set[str] = set()

    def tell_once(event: Event) -> None:
        if (line := trouble_line(event)) and event["event"] not in told:
            told.add(event["event"])
            print(line, file=sys.stderr)

    async with serving_page(company, port) as address, _deskhand(company, tell_once) as running:
        print(f"Open this address, and press Ctrl-C here when you are done:\n\n  {address}\n", flush=True)
        await _first_of(running, stopped)


async def _in_terminal(company: Company, stopped: asyncio.Task[bool]) -> None:
    activity = Activity(company.workspace)
    async with _deskhand(company, activity.observe) as running:
        await _first_of(running, stopped, asyncio.create_task(Session(company, activity, running.port).run()))


@asynccontextmanager
async def _deskhand(company: Company, observe: Observer) -> AsyncIterator[app.Running]:
    with tempfile.TemporaryDirectory(prefix="deskhand-demo-") as folder:
        async with company.slack:
            settings = demo_settings(company.slack, Path(folder))
            async with open_store(settings) as store:
                await file_tickets(store.redis, company)
                async with app.run(settings, observe=observe) as running:
                    await company.slack.connected()
                    print(_introduction(settings), flush=True)
                    yield running


async def _first_of(running: app.Running, *endings: asyncio.Task[object]) -> None:
    done, _ = await asyncio.wait([*endings, *running.tasks], return_when=asyncio.FIRST_COMPLETED)
    for task in endings:
        if task in done:
            task.result()
        task.cancel()
    if done.isdisjoint(endings):
        raise SetupError("A worker stopped unexpectedly. Start the demo again.")


def _introduction(settings: Settings) -> str:
    no_model = "none, so basic mode (set OPENAI_API_KEY or OPENAI_BASE_URL)"
    model = settings.model_name if settings.has_model else no_model
    articles = "the samples (set KB_PATH to try your own)" if settings.kb_path == ARTICLES else settings.kb_path
    return (
        f"Deskhand playground. {NAME} and its people are made up, and their data is not kept.\n"
        f"  Model:    {model}\n  Articles: {articles}\n"
    )

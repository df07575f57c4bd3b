"""`deskhand demo` as a process of its own, its page with no bot behind it, and a browser."""

import asyncio
import os
import re
import shutil
import sys
from contextlib import AsyncExitStack
from subprocess import PIPE, STDOUT

import pytest
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_sdk.web.async_client import AsyncWebClient

from bot.playground.company.cast import Company
from bot.playground.web.page import serving_page
from tests.demo.toy_app import toy_app
from tests.support.scripted_model import ScriptedModel
from tests.support.shared import ROOT

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Demo:
    def __init__(self, process):
        self.process = process

    async def read_until(self, pattern):
        output = ""
        while not (found := re.search(pattern, output)):
            line = await asyncio.wait_for(self.process.stdout.readline(), 30)
            assert line, output
            output += line.decode()
        return found[0]

    async def address(self):
        return await self.read_until(r"http://127\S+")

    async def transcript(self, *lines):
        output, _ = await self.process.communicate("\n".join(lines).encode())
        assert self.process.returncode == 0, output.decode()
        return output.decode()


@pytest.fixture
async def demo(tmp_path):
    """Starts it in `tmp_path`, with its home and its temporary files there too."""
    processes = []
    (tmp_path / "tmp").mkdir()

    async def start(*arguments, **settings):
        folders = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "tmp"), "PYTHONPATH": str(ROOT)}
        command, pipes = [sys.executable, "-m", "bot", "demo"], {"stdin": PIPE, "stdout": PIPE, "stderr": STDOUT}
        environment = os.environ | folders | settings
        processes.append(
            await asyncio.create_subprocess_exec(*command, *arguments, env=environment, cwd=tmp_path, **pipes)
        )
        return Demo(processes[-1])

    yield start
    for process in processes:
        if process.returncode is None:
            process.terminate()
        await process.communicate()


@pytest.fixture
async def model():
    async with ScriptedModel() as model:
        yield model


@pytest.fixture
async def company():
    company = Company()
    async with company.slack:
        yield company


@pytest.fixture
async def address(company):
    async with serving_page(company, 0) as address:
        yield address


@pytest.fixture
def client(company):
    return AsyncWebClient(company.slack.bot_token, base_url=company.slack.api_url, retry_handlers=[])


@pytest.fixture
async def page():
    """Fails the test if a script throws, the content policy is broken, or anything is fetched from elsewhere."""
    from playwright.async_api import async_playwright, expect

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert program, "These tests need Chromium on PATH."
    expect.set_options(timeout=15_000)
    async with AsyncExitStack() as stack:
        playwright = await stack.enter_async_context(async_playwright())
        browser = await stack.enter_async_context(
            await playwright.chromium.launch(executable_path=program, args=OFFLINE)
        )
        page, faults = await browser.new_page(viewport={"width": 1280, "height": 800}), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        yield page
        assert faults == []


@pytest.fixture
async def app(company, client):
    handler = AsyncSocketModeHandler(toy_app(client), company.slack.app_token)
    await handler.connect_async()
    await company.slack.connected()
    yield handler.app
    await handler.close_async()

"""A small company for tests: a Slack stand-in, a scripted model, a real Redis, and Deskhand between them."""

import asyncio
import os
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from fnmatch import fnmatch

import aiohttp
import yaml
from redis.asyncio import Redis

from bot import app
from bot.playground.server import StandIn
from bot.playground.workspace import Workspace
from bot.settings import Settings
from bot.store.keys import LASTING
from tests.support.people import Person, eventually
from tests.support.scripted_model import ScriptedModel, call
from tests.support.shared import ROOT
from tools import Caller
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Author

ARTICLES = {
    "vpn.md": "# VPN will not connect\n\n1. Quit Tunnel.\n2. Sign in again at https://vpn.example.com/login.\n",
    "printer.txt": "Printers\n\nHold your badge to the printer to release a job.\n",
    "邮箱.md": "# 邮箱空间已满\n\n请先清空已删除邮件文件夹，再启用在线存档。\n",
}
SCOPES = yaml.safe_load((ROOT / "manifest.yml").read_text())["oauth_config"]["scopes"]["bot"]


class Office:
    def __init__(self, stack, slack, model, redis_url, folder):
        self.slack, self.model, self.workspace, self.folder = slack, model, slack.workspace, folder
        self.redis = Redis.from_url(redis_url, decode_responses=True)
        self.desk = BuiltinDesk(self.redis)
        self.alice, self.bob = self.hire("Alice"), self.hire("Bob")
        self.help = self.workspace.add_channel("it-help", [self.alice.user, self.bob.user])
        self.ada = Person(slack, self.workspace.add_user("Ada"))
        self.staff = self.workspace.add_channel("it-staff", [self.ada.user], private=True)
        self.expects_refusals = False
        self.program = [sys.executable, "-m", "bot"]
        self.port = None
        self._stack, self._running = stack, AsyncExitStack()
        (folder / "kb").mkdir()
        for name, text in ARTICLES.items():
            (folder / "kb" / name).write_text(text, encoding="utf-8")
        self.settings = {
            "slack_bot_token": slack.bot_token,
            "slack_app_token": slack.app_token,
            "slack_api_url": slack.api_url,
            "openai_base_url": model.url,
            "redis_url": redis_url,
            "data_dir": folder / "data",
            "kb_path": folder / "kb",
            "help_contact": "the help line",
            "port": 0,
            "lease_seconds": 2,
            "shutdown_seconds": 0.2,
        }

    def hire(self, name, **traits):
        person = Person(self.slack, self.workspace.add_user(name, **traits))
        if hasattr(self, "help"):
            self.help.members.add(person.user)
        return person

    async def start(self, *, receive=True, work=True, **settings):
        """Runs Deskhand in this process. Call it again for a second copy."""
        chosen = Settings(_env_file=None, **{**self.settings, **settings})
        self.port = (await self._running.enter_async_context(app.run(chosen, receive=receive, work=work))).port
        if receive and not chosen.slack_app_token:
            self.slack.request_urls.append(f"http://127.0.0.1:{self.port}/slack/events")
        return self

    async def start_over_http(self, **settings):
        return await self.start(slack_app_token=None, slack_signing_secret=self.slack.signing_secret, **settings)

    async def stop(self):
        await self._running.aclose()
        self.slack.request_urls.clear()

    async def restart(self, **settings):
        await self.stop()
        return await self.start(**settings)

    async def spawn(self, *arguments, **settings):
        """Runs the `deskhand` command as a process of its own. Its output goes to the file `process.log`."""
        chosen = {
            name.upper(): str(value) for name, value in {**self.settings, **settings}.items() if value is not None
        }
        log = self.folder / f"output-{len(list(self.folder.glob('output-*')))}"
        with log.open("wb") as output:
            process = await asyncio.create_subprocess_exec(
                *[*self.program, *arguments],
                env={**os.environ, **chosen},
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )
        process.log = log
        self._stack.push_async_callback(_end, process)
        return process

    async def serve(self, *arguments, **settings):
        process = await self.spawn(*(arguments or ["serve"]), **settings)
        await eventually(lambda: '"ready"' in process.log.read_text() or process.returncode is not None, within=30)
        assert process.returncode is None, process.log.read_text()
        return process

    async def command(self, *arguments, **settings):
        """Its exit code and output."""
        process = await self.spawn(*arguments, **settings)
        return await process.wait(), process.log.read_text()

    async def get(self, path):
        async with aiohttp.ClientSession() as session, session.get(f"http://127.0.0.1:{self.port}{path}") as reply:
            return reply.status, await reply.text()

    async def file_ticket(self, person, title="VPN drops", description="Every hour."):
        author = Author(Caller(person.id, person.user.name), person.id)
        return (await self.desk.create(author, title, description, os.urandom(8).hex())).id

    async def is_open(self, ticket_id):
        return (await self.desk.ticket(ticket_id)).open

    async def comments(self, ticket_id):
        return [comment.text for comment in await self.desk.comments(await self.desk.ticket(ticket_id))][1:]

    async def titles(self, person):
        return [ticket.title for ticket in await self.desk.tickets(person.id, include_closed=True)]

    async def card_for(self, person, tool, **arguments):
        """The person asks in a DM, and the model calls this action."""
        self.model.will(call(tool, **arguments), "Please confirm.")
        asked = await person.dm("please do it")
        await person.waits_for("Please confirm.", asked)
        await self.idle()
        return await person.card(place=asked)

    async def idle(self):
        """Waits until every stored message has been dealt with."""
        await eventually(lambda: _gone(self.redis, "deskhand:lanes"))

    async def stored_text(self):
        """All that Redis holds, to search for what must not be there."""
        readers = {"string": ["GET"], "hash": ["HGETALL"], "list": ["LRANGE", 0, -1], "set": ["SMEMBERS"]}
        readers |= {"zset": ["ZRANGE", 0, -1], "stream": ["XRANGE", "-", "+"], "none": ["GET"]}
        held = []
        for key in await self.redis.keys():
            if not key.startswith("deskhand:jobs:"):
                command, *rest = readers[await self.redis.type(key)]
                held.append(f"{key} {await self.redis.execute_command(command, key, *rest)}")
        return "\n".join(held)

    def calls(self, method):
        return [arguments for called, arguments in self.slack.calls if called == method]

    async def check(self):
        """What must hold after every test."""
        assert not self.model.refusals, self.model.refusals
        assert self.expects_refusals or not self.slack.refusals, self.slack.refusals
        assert not self.workspace.pings, self.workspace.pings
        assert not self.workspace.unfurls, self.workspace.unfurls
        for key in await self.redis.keys():
            lasting = any(fnmatch(key, f"deskhand:{pattern}") for pattern in LASTING)
            assert lasting or await self.redis.ttl(key) != -1, f"{key} never expires"


async def _gone(redis, key):
    return not await redis.exists(key)


async def _end(process):
    if process.returncode is None:
        process.kill()
    await process.wait()


@asynccontextmanager
async def open_office(redis_url, folder, workspace=None, ssl=None):
    async with AsyncExitStack() as stack:
        slack = await stack.enter_async_context(StandIn(workspace or Workspace(), ssl=ssl))
        slack.scopes = set(SCOPES)  # So every test also shows that the manifest asks for enough.
        model = await stack.enter_async_context(ScriptedModel(ssl=ssl))
        office = Office(stack, slack, model, redis_url, folder)
        stack.push_async_callback(office.redis.aclose)
        await office.redis.flushall()
        try:
            yield office
        finally:
            await office.stop()
        await office.check()

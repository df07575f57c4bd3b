"""One ticket system with its desk and two employees, who reach it through the tools."""

import json
from uuid import uuid4

import pytest

from bot.settings import Settings
from bot.wiring.desk import open_desk
from tools import Caller, ToolError
from tools.tickets.desk import Desk
from tools.tickets.tools import TICKET_TOOLS
from tools.tickets.watches import Watches
from tools.toolbox import Toolbox

HOSTED = ["jira", "zendesk", "servicenow"]
REMOTE = [*HOSTED, pytest.param("rt", marks=pytest.mark.outside)]


def on(*systems):
    return pytest.mark.parametrize("system", systems, indirect=True)


def new_key():
    return uuid4().hex


async def refusal(call):
    with pytest.raises(ToolError) as raised:
        await call
    assert "VENDOR-TEXT" not in raised.value.message
    return raised.value.phrase


class Bench:
    def __init__(self, stack, system, redis):
        self.system, self._stack, self._redis = system, stack, redis
        self.ann, self.bob = self.hire("Ann"), self.hire("Bob")

    def hire(self, name, email=None, **traits):
        """Addresses are new in each test, as the real server is not emptied between them."""
        email = email or f"{name.lower()}.{uuid4().hex[:8]}@example.com"
        self.system.hire(email, name, **traits)
        return Caller(f"U{uuid4().hex[:8].upper()}", name, email)

    async def connect(self, **settings):
        """A new desk, which remembers nothing, as after a restart."""
        chosen = Settings(_env_file=None, **{**self.system.settings, **settings})
        self.desk = await self._stack.enter_async_context(open_desk(chosen, self._redis))
        services = {Desk: self.desk, Watches: Watches(self._redis, self.desk, "bench")}
        self._toolbox = Toolbox(TICKET_TOOLS, services, chosen.tool_seconds)
        return self

    async def run(self, tool, who=None, key=None, **arguments):
        call = self._toolbox.parse(tool, json.dumps(arguments))
        return await self._toolbox.run(call, who or self.ann, key or new_key())

    async def look_up(self, tool, key, **arguments):
        return await self._toolbox.look_up(self._toolbox.parse(tool, json.dumps(arguments)), self.ann, key)

    async def file(self, who=None, title="VPN drops", description="Every hour.", key=None):
        return (await self.run("create_ticket", who, key, title=title, description=description))["ticket_id"]

    async def listed(self, who=None, **arguments):
        return [ticket["id"] for ticket in await self.run("list_my_tickets", who, **arguments)]

    async def comments(self, id):
        return await self.desk.comments(await self.desk.ticket(id))

    async def said(self, id):
        return [(comment.text, comment.own) for comment in await self.comments(id)]

    async def is_open(self, id):
        return (await self.desk.ticket(id)).open

    async def watch(self, *ids):
        return {id: (await self.desk.ticket(id)).ref for id in ids}

    async def complaints(self, verdict="fault"):
        findings = [finding for finding in await self.desk.check(self.ann) if finding.verdict == verdict]
        assert all(finding.fix and "VENDOR-TEXT" not in finding.text for finding in findings)
        return "\n".join(f"{finding.text} {finding.fix}" for finding in findings)

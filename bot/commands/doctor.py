"""`deskhand doctor`: examines each part, and says how to fix what is wrong."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

import typer
from redis.asyncio import Redis

from bot.agent.checkup import check_model
from bot.commands.articles_checkup import check_articles
from bot.errors import SetupError
from bot.logs import configure_logs
from bot.settings import Settings, load_settings
from bot.slack.api import open_slack
from bot.slack.checkup import check_channels, check_slack, creation_link
from bot.slack.words import Languages
from bot.store.checkup import check_redis
from bot.store.connection import open_store
from bot.wiring.desk import open_desk
from bot.wiring.everyday import open_everyday
from bot.wiring.model import open_model
from bot.wiring.tools import Toolboxes, toolboxes
from tools.findings import Finding
from tools.registry import Caller

CHECK_SECONDS = 180
MARKS = {"ok": ("ok     ", "green"), "warning": ("warning", "yellow"), "fault": ("FAULT  ", "red")}
Check = Callable[[], Awaitable[list[Finding]]]


def doctor(email: str | None) -> bool:
    """Whether all is well."""
    configure_logs("", [], silent=True)
    try:
        findings = asyncio.run(_Examination(load_settings(), email).run())
    except SetupError as error:
        fix = "Correct it in .env or the environment. docs/configuration.md lists every setting."
        findings = _show("Settings", [Finding("fault", line, fix) for line in str(error).splitlines()])
    typer.echo(f"\nTo create the Slack app from Deskhand's manifest, open:\n{creation_link()}\n")
    faults = sum(finding.verdict == "fault" for finding in findings)
    typer.secho(f"Faults: {faults}." if faults else "No faults.", bold=True)
    return not faults


class _Examination:
    def __init__(self, settings: Settings, email: str | None) -> None:
        self._settings = settings
        self._known = Caller("", "", email) if email else None
        self._stack = AsyncExitStack()
        self._redis: Redis | None = None
        self._tools: Toolboxes | None = None

    async def run(self) -> list[Finding]:
        checks: dict[str, Check] = {
            "Settings": self._check_settings,
            "Slack": self._check_slack,
            "Redis": self._check_redis,
            "Model": self._check_model,
            "Articles": lambda: check_articles(self._settings, self._needs_redis()),
            "Tickets": self._check_tickets,
        }
        async with self._stack:
            return [finding for part, check in checks.items() for finding in _show(part, await _attempt(check))]

    async def _check_settings(self) -> list[Finding]:
        Languages(None).for_staff(self._settings.staff_locale)
        everyday, services = await self._stack.enter_async_context(open_everyday(self._settings, Redis()))
        self._tools = toolboxes(self._settings, services, everyday)
        return [Finding("ok", f"The settings are valid, and give {len(self._tools.offered.schemas)} tools.")]

    async def _check_slack(self) -> list[Finding]:
        settings = self._settings
        token = settings.require("slack_bot_token", "Create the app with the link below, and install it.")
        applications = self._tools.catalogue.application if self._tools else []
        channels = {f"The approvers' channel for {each.name}": each.approvers for each in applications}
        own = [self._tools.offered.find(schema.name) for schema in self._tools.offered.schemas] if self._tools else []
        channels |= {f"The approvers' channel for {tool.name}": tool.approvers for tool in own if tool.approvers}
        channels |= {"IT_CHANNEL": settings.it_channel} if settings.it_channel else {}
        async with open_slack(token, settings.slack_api_url, settings.network()) as api:
            return await check_slack(api, settings) + await check_channels(api, channels, settings.help_channels)

    async def _check_redis(self) -> list[Finding]:
        self._redis = (await self._stack.enter_async_context(open_store(self._settings))).redis
        return await check_redis(self._redis)

    async def _check_model(self) -> list[Finding]:
        if not self._settings.has_model:
            fix = "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own."
            return [Finding("warning", "No model is set, so the desk runs in basic mode.", fix)]
        if self._tools is None:
            raise SetupError("Not checked, as the settings are at fault.")
        async with open_model(self._settings) as model:
            return await check_model(model, self._settings.model_name, self._tools.offered)

    async def _check_tickets(self) -> list[Finding]:
        async with open_desk(self._settings, self._needs_redis()) as desk:
            findings = await desk.check(self._known)
        if self._settings.it_channel:
            return findings
        fix = "Set IT_CHANNEL to the id of a private channel, and invite the bot to it."
        if self._settings.ticket_system == "builtin":
            return [*findings, Finding("warning", "Nobody sees the built-in desk's tickets without IT_CHANNEL.", fix)]
        return [*findings, Finding("warning", "Without IT_CHANNEL there are no incidents, and no fallback.", fix)]

    def _needs_redis(self) -> Redis:
        if self._redis is None:
            raise SetupError("Not checked, as Redis is at fault.")
        return self._redis


async def _attempt(check: Check) -> list[Finding]:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            return await check()
    except SetupError as error:
        return [Finding("fault", str(error))]
    except Exception as error:  # Only its type is shown, as its text could hold a secret.
        return [Finding("fault", f"The check ended with {type(error).__name__}.", "Check the network, and try again.")]


def _show(part: str, findings: list[Finding]) -> list[Finding]:
    typer.secho(part, bold=True)
    for finding in findings:
        mark, colour = MARKS[finding.verdict]
        typer.echo(f"  {typer.style(mark, fg=colour)}  {finding.text}")
        if finding.fix:
            typer.echo(f"           {finding.fix}")
    return findings

"""Deskhand as one running thing: its connections, its two halves from `bot.wiring`, and its port."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

import structlog
from redis.exceptions import RedisError

from bot.health import Check, listening
from bot.logs import Observer, configure_logs
from bot.metrics import Metrics
from bot.queue.inbox import Inbox
from bot.queue.jobs import open_jobs
from bot.settings import Settings
from bot.slack.api import open_slack
from bot.slack.identity import identify
from bot.slack.receiver import Receiver
from bot.store.checkup import refuse_unfit
from bot.store.connection import open_store
from bot.wiring.common import common
from bot.wiring.worker import working

log = structlog.get_logger()

LANE_SLOTS = 300
QUICK_SLOTS = 100


@dataclass
class Running:
    port: int = 0
    tasks: list[asyncio.Task[None]] = field(default_factory=list)
    """They end only if something is badly wrong, and then the process should end too."""


@asynccontextmanager
async def run(
    settings: Settings, *, receive: bool = True, work: bool = True, observe: Observer | None = None
) -> AsyncIterator[Running]:
    """Deskhand, or one half of it. On the way out it stops receiving, then finishes or hands back its work.

    `observe`, if given, gets the log's events in place of standard error.
    """
    token = _check_settings(settings, receive, work)
    metrics, running = Metrics(), Running()
    configure_logs(token, [metrics.observe, observe] if observe else [metrics.observe], silent=bool(observe))
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        store = await enter(open_store(settings))
        await refuse_unfit(store.redis)
        api = await enter(open_slack(token, settings.slack_api_url, settings.network()))
        bot = await identify(api)
        lanes = await enter(open_jobs(store.url, "lanes", LANE_SLOTS, settings.lease_seconds))
        quick = await enter(open_jobs(store.url, "quick", QUICK_SLOTS, settings.lease_seconds))
        parts = common(settings, store.redis, api, bot, lanes, quick)
        checks: dict[str, Check] = {"redis": store.redis.ping}

        if work:
            worker = await enter(working(parts))
            checks["index"] = lambda: asyncio.sleep(0, worker.knowledge.ready)
            running.tasks += worker.tasks

        receiver = Receiver(api, bot, settings.slack_signing_secret, parts.intake.receive)
        checks["slack"] = receiver.connected
        over_http = receiver.over_http if receive and not settings.slack_app_token else None
        running.port = await enter(
            listening(settings.host, settings.port, checks, lambda: _measure(metrics, parts.inbox), over_http)
        )
        if receive and settings.slack_app_token:
            await enter(receiver.over_socket(settings.slack_app_token))
        log.info("ready", port=running.port, receiving=receive, working=work)
        yield running


def _check_settings(settings: Settings, receive: bool, work: bool) -> str:
    token = settings.require("slack_bot_token", "Copy it from OAuth & Permissions in your Slack app.")
    if not (receive and work):
        settings.require("redis_url", "The receiver and the workers need a Redis that they share.")
    if receive and not settings.slack_app_token:
        settings.require("slack_signing_secret", "Set it for signed HTTP, or SLACK_APP_TOKEN for Socket Mode.")
    return token


async def _measure(metrics: Metrics, inbox: Inbox) -> bytes:
    try:
        backlog = await inbox.backlog()
    except RedisError:
        return metrics.render(*[float("nan")] * 3)
    return metrics.render(backlog.depth, backlog.age, backlog.given_up)

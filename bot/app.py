"""The one place where the parts are wired together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from bot.agent.history import History
from bot.agent.model import Model
from bot.approvals.proposals import Proposals
from bot.health import Check, listening
from bot.jobs.cards.acting import Acting
from bot.jobs.turns.answering import Answering
from bot.jobs.turns.catching_up import CatchingUp
from bot.jobs.turns.moving import Moving
from bot.jobs.cards.outcomes import Outcomes
from bot.jobs.turns.proposing import Proposing
from bot.jobs.turns.quotas import Quotas
from bot.jobs.cards.settling import Settling
from bot.jobs.turns.with_model import ModelTurns
from bot.jobs.worker import Worker
from bot.logs import Observer, configure_logs
from bot.metrics import Metrics
from bot.queue.inbox import Inbox
from bot.queue.jobs import open_jobs
from bot.settings import Settings
from bot.slack.api import SlackApi, open_slack
from bot.slack.budget import StreamBudget
from bot.slack.identity import People, identify
from bot.slack.intake import Intake
from bot.slack.posts import Posts
from bot.slack.receiver import Receiver
from bot.slack.threads import Threads
from bot.slack.words import Languages
from bot.store.connection import open_store
from bot.wiring.articles import serving_knowledge
from bot.wiring.desk import open_desk
from bot.wiring.model import open_model
from tools.knowledge.library import Knowledge
from tools.knowledge.tools import search_kb
from tools.tickets.desk import Desk
from tools.tickets.tools import TICKET_TOOLS
from tools.toolbox import Toolbox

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
    metrics, running, lease = Metrics(), Running(), settings.lease_seconds
    configure_logs(token, [metrics.observe, observe] if observe else [metrics.observe], silent=bool(observe))
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        store = await enter(open_store(settings))
        api = await enter(open_slack(token, settings.slack_api_url, settings.network()))
        bot = await identify(api)
        lanes = await enter(open_jobs(store.url, "lanes", LANE_SLOTS))
        quick = await enter(open_jobs(store.url, "quick", QUICK_SLOTS))
        inbox = Inbox(store.redis, lanes, lease)
        proposals = Proposals(store.redis, quick, lease, settings.audit_days)
        intake = Intake(bot, Threads(store.redis, settings.history_days), inbox, proposals, quick)
        checks: dict[str, Check] = {"redis": store.redis.ping}

        if work:
            knowledge = await enter(serving_knowledge(settings, store.redis, quick))
            desk = await enter(open_desk(settings, store.redis))
            checks["index"] = lambda: asyncio.sleep(0, knowledge.ready)
            model = await enter(open_model(settings))
            worker = _worker(settings, store.redis, api, intake, model, knowledge, desk)
            quick.every(lease / 4, "sweep", worker.sweep)
            for jobs, handlers in (lanes, worker.lane_jobs()), (quick, worker.quick_jobs()):
                running.tasks.append(await enter(jobs.working(handlers, lease)))
            stack.callback(lanes.stop, settings.shutdown_seconds)
            stack.callback(quick.stop, settings.shutdown_seconds)

        receiver = Receiver(api, bot, settings.slack_signing_secret, intake.receive)
        checks["slack"] = receiver.connected
        over_http = receiver.over_http if receive and not settings.slack_app_token else None
        running.port = await enter(
            listening(settings.host, settings.port, checks, lambda: _measure(metrics, inbox), over_http)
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
    if work and not settings.openai_base_url:
        settings.require("openai_api_key", "Set it, or OPENAI_BASE_URL for a server that needs no key.")
    return token


def _worker(
    settings: Settings, redis: Redis, api: SlackApi, intake: Intake, model: Model, knowledge: Knowledge, desk: Desk
) -> Worker:
    inbox, proposals = intake.inbox, intake.proposals
    toolbox = Toolbox([search_kb, *TICKET_TOOLS], {Desk: desk, Knowledge: knowledge}, settings.tool_seconds)
    people = People(api, redis, intake.bot, settings.allow_guests)
    posts = Posts(api, intake.bot)
    languages = Languages(settings.help_contact)
    history = History(redis, settings.history_days, settings.history_tokens)
    quotas = Quotas(redis, settings.messages_per_minute, settings.daily_tokens_per_person)
    proposing = Proposing(proposals, posts, settings.card_seconds)
    answering = Answering(
        people,
        languages,
        posts,
        StreamBudget(redis, settings.streams_per_minute),
        intake.threads,
        history,
        inbox,
        quotas,
        CatchingUp(posts, people, intake),
        Moving(posts, inbox, history),
        proposing,
        ModelTurns(model, toolbox, proposing, quotas, desk.numbering, settings.turn_seconds),
    )
    settling = Settling(proposals, Acting(proposals, toolbox, people, settings.settle_seconds), posts, languages, inbox)
    outcomes = Outcomes(history, inbox, desk.numbering)
    return Worker(inbox, proposals, answering, outcomes, settling, people, posts, languages)


async def _measure(metrics: Metrics, inbox: Inbox) -> bytes:
    try:
        backlog = await inbox.backlog()
    except RedisError:
        return metrics.render(*[float("nan")] * 3)
    return metrics.render(backlog.depth, backlog.age, backlog.given_up)

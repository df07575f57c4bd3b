"""The real bot in the demo's made-up company, with nothing of the operator's but the models."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from redis.asyncio import Redis

from bot import app
from bot.agent import notes
from bot.agent.checkup import FIXES
from bot.agent.model import Message, ModelError
from bot.approvals.proposals import Proposals
from bot.commands.evaluation.scenarios import Suite
from bot.commands.evaluation.services import Services
from bot.errors import SetupError
from bot.logs import configure_logs
from bot.playground.company.cast import Company
from bot.playground.company.settings import demo_settings
from bot.playground.journal import Event
from bot.playground.server import StandIn
from bot.queue.inbox import Inbox
from bot.queue.jobs import open_jobs
from bot.settings import Settings
from bot.store.connection import open_store
from bot.wiring.model import open_model

TOOL_SECONDS = 2  # Every tool is on this machine, and one scenario waits for the limit.
POLL_SECONDS = 0.01


@dataclass(frozen=True)
class Stage:
    settings: Settings
    suite: Suite
    slack: StandIn
    services: Services
    redis: Redis
    inbox: Inbox
    proposals: Proposals
    log: list[Event]

    def latest(self, *events: str) -> str | None:
        """Which of these events the bot logged last."""
        return next((str(each["event"]) for each in reversed(self.log) if each["event"] in events), None)

    async def is_idle(self) -> bool:
        return (await self.inbox.backlog()).depth == 0

    async def until(self, holds: Callable[[], Awaitable[object]]) -> bool:
        """False if it did not come about, though there was time for a turn that moves and is then summarised."""
        deadline = asyncio.get_running_loop().time() + 3 * self.settings.turn_seconds + 10
        while not await holds():
            if asyncio.get_running_loop().time() > deadline:
                return False
            await asyncio.sleep(POLL_SECONDS)
        return True

    async def hears(self, wanted: Callable[[], object]) -> bool:
        return await self.until(lambda: asyncio.sleep(0, wanted()))


@asynccontextmanager
async def open_stage(suite: Suite) -> AsyncIterator[Stage]:
    slack, log = Company().slack, list[Event]()
    slack.echo = False  # The bot ignores its own posts.
    services = Services(suite, slack.app)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="deskhand-eval-")))
        await enter(slack)
        own = {"kb_path": suite.articles, "open_meteo_url": slack.url, "searxng_url": slack.url}
        settings = demo_settings(slack, folder).model_copy(update={**own, "tool_seconds": TOOL_SECONDS})
        configure_logs(slack.bot_token, [], silent=True)
        await reach_model(settings)
        store = await enter(open_store(settings))
        await enter(app.run(settings, observe=lambda event: log.append(dict(event))))
        await slack.connected()
        # Never worked: the inbox and proposals are only read.
        jobs = await enter(open_jobs(store.url, "quick", 1, settings.lease_seconds))
        inbox = Inbox(store.redis, jobs, settings.lease_seconds)
        proposals = Proposals(store.redis, jobs, settings.lease_seconds, settings.audit_days)
        stage = Stage(settings, suite, slack, services, store.redis, inbox, proposals, log)
        if settings.embeds:  # Or the first scenarios would be searched for in another way than the rest.
            await stage.hears(lambda: stage.latest("articles_embedded", "embedding_failed"))
        yield stage


async def reach_model(settings: Settings) -> None:
    """Raises `SetupError` unless the model answers, so that an outage is never taken for a bad model."""
    if not settings.has_model:
        raise SetupError("There is no model to evaluate. Set OPENAI_API_KEY, or OPENAI_BASE_URL for your own server.")
    try:
        async with asyncio.timeout(settings.turn_seconds), open_model(settings) as model:
            await model.complete(notes.PROBE, [Message("user", notes.PROBE)], [], lambda _: None)
    except (ModelError, TimeoutError) as error:
        fault, fix = FIXES.get(error.kind if isinstance(error, ModelError) else "unavailable", FIXES["rejected"])
        raise SetupError(f"{settings.model_name} {fault}. {fix}") from None

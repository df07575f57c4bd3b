"""One bot's surroundings: the Slack stand-in, the scripted model, people with tickets, and a fresh data folder."""

import asyncio
import html
import json
import shutil
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from benchmarks.speed.corpus import TICKET_TITLES, Question
from benchmarks.speed.lab import Lab, Library
from benchmarks.speed.model import LAST_WORD, Pace, ScriptedModel
from benchmarks.speed.processes import Failed, Process, running
from bot.playground.actor import Actor
from bot.playground.server import StandIn
from bot.playground.workspace import Change, Message, Workspace
from bot.settings import Settings
from bot.store.connection import Store, open_store
from tools import Caller
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Author
from tools.tickets.watches import Watches

PATIENCE = 60
FILED_AT_ONCE = 50
REAL_TIME, INSTANT = Pace(), Pace(0, 0)


@dataclass
class Turn:
    """Seconds from the moment that Slack sent the message. What never happened took for ever."""

    message: Message
    began: float = 0
    acknowledged: float = float("inf")
    first_text: float = float("inf")
    complete: float = float("inf")

    @property
    def lost(self) -> bool:
        return self.complete == float("inf")


class Office:
    def __init__(self, stack: AsyncExitStack, slack: StandIn, model: ScriptedModel, library: Library, folder: Path):
        self.slack, self.model, self.folder = slack, model, folder
        self.settings: dict[str, object] = {
            "SLACK_BOT_TOKEN": slack.bot_token,
            "SLACK_APP_TOKEN": slack.app_token,
            "SLACK_API_URL": slack.api_url,
            "OPENAI_BASE_URL": f"{slack.url}/v1",
            "KB_PATH": library.articles,
            "DATA_DIR": shutil.copytree(library.data, folder / "data"),
            "PORT": 0,
        }
        self._stack = stack
        self._tickets: list[tuple[str, str]] = []

    def hire(self, count: int, tickets: int = len(TICKET_TITLES)) -> list[Actor]:
        """Before the bot starts, which is when their tickets are filed."""
        workspace = self.slack.workspace
        people = [Actor(self.slack, workspace.add_user(f"Person {len(workspace.users)}")) for _ in range(count)]
        self._tickets += [(each.id, TICKET_TITLES[n % len(TICKET_TITLES)]) for each in people for n in range(tickets)]
        return people

    @asynccontextmanager
    async def store(self) -> AsyncIterator[Store]:
        """Deskhand's embedded Redis. It runs for as long as anyone uses it."""
        async with open_store(Settings.model_construct(data_dir=self.folder / "data")) as store:
            yield store

    async def file_tickets(self) -> None:
        async with self.store() as store:
            desk = BuiltinDesk(store.redis)
            for at in range(0, len(self._tickets), FILED_AT_ONCE):
                await asyncio.gather(
                    *(
                        desk.create(Author(Caller(owner, owner), owner), title, "Since Monday.", uuid4().hex)
                        for owner, title in self._tickets[at : at + FILED_AT_ONCE]
                    )
                )
            # They are old tickets. Left as news, each would get a job of its own while the bot is being timed.
            cursor = None
            while (changes := await desk.changes(cursor, {})).cursor != cursor:
                cursor = changes.cursor
            await store.redis.set(f"{Watches(store.redis, desk, 'builtin').prefix}:cursor", cursor or "0")
        self._tickets.clear()

    async def spawn(self, *arguments: str, **settings: object) -> Process:
        return await self._stack.enter_async_context(running(arguments, self.settings | settings, self.folder))

    async def deskhand(self, **settings: object) -> Process:
        """`deskhand serve`, which starts its own Redis. Returns once it searches by meaning too."""
        await self.file_tickets()
        process = await self.spawn("bot", "serve", **settings)
        await process.logs("ready", "articles_embedded")
        return process

    async def deskhand_in_halves(self) -> Process:
        """A receiver and a worker. Returns the worker."""
        url = (await self._stack.enter_async_context(self.store())).url
        await self.file_tickets()
        await (await self.spawn("bot", "serve", "--no-worker", REDIS_URL=url)).logs("ready")
        worker = await self.spawn("bot", "worker", REDIS_URL=url)
        await worker.logs("ready", "articles_embedded")
        return worker

    async def baseline(self) -> Process:
        (tickets := self.folder / "tickets.json").write_text(json.dumps(self._tickets))
        process = await self.spawn("benchmarks.speed.baseline", TICKETS_FILE=tickets)
        await process.until(lambda: self.slack.sockets.count)
        return process

    async def ask(self, person: Actor, question: Question, thread: Message | None = None) -> Turn:
        """A turn whose loss would spoil the measure."""
        (turn,) = await self.ask_at_once([person], [question], thread=thread)
        if turn.lost:
            raise Failed(f"No answer to a {question.kind} question. Slack refused: {self.slack.refusals[-3:]}")
        return turn

    async def ask_at_once(
        self,
        people: Sequence[Actor],
        questions: Sequence[Question],
        patience: float = PATIENCE,
        thread: Message | None = None,
    ) -> list[Turn]:
        """Each person asks in their DM. The messages are all made first, so that making them is not timed."""
        turns = [
            Turn(await person.say(person.dm_channel, html.escape(question.text, quote=False), thread, deliver=False))
            for person, question in zip(people, questions, strict=True)
        ]
        await asyncio.gather(*(self._follow(turn, patience) for turn in turns))
        return turns

    @asynccontextmanager
    async def awaiting(
        self, wanted: Callable[[Change], object], channel: str | None = None, patience: float = PATIENCE
    ) -> AsyncIterator[asyncio.Future[float]]:
        """The block ends once Slack shows what is wanted. The future holds the time at which it did."""
        seen: asyncio.Future[float] = asyncio.get_running_loop().create_future()

        def look(change: Change) -> None:
            if not seen.done() and wanted(change):
                seen.set_result(time.perf_counter())

        unsubscribe = self.slack.workspace.subscribe(look, channel)
        try:
            async with asyncio.timeout(patience):
                yield seen
                await seen
        finally:
            unsubscribe()

    async def _follow(self, turn: Turn, patience: float) -> None:
        def is_complete(change: Change) -> bool:
            reply = change.message
            if not reply or reply.root_ts != turn.message.root_ts:
                return False
            if text := reply.streamed.strip() if reply.streaming else reply.shown:
                turn.first_text = min(turn.first_text, time.perf_counter() - turn.began)
            return not reply.streaming and LAST_WORD in text

        with suppress(TimeoutError):
            async with self.awaiting(is_complete, turn.message.channel, patience) as seen:
                turn.began = time.perf_counter()
                await self.slack.publish(*turn.message.events)
                turn.acknowledged = time.perf_counter() - turn.began
            turn.complete = seen.result() - turn.began


@asynccontextmanager
async def open_office(lab: Lab, pace: Pace = REAL_TIME, articles: int | None = None) -> AsyncIterator[Office]:
    library = await lab.library(articles or lab.corpus.size)
    slack, model = StandIn(Workspace()), ScriptedModel(lab.corpus.questions, pace)
    slack.app.router.add_post("/v1/chat/completions", model.complete)
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(dir=lab.scratch)))
        await stack.enter_async_context(slack)
        yield Office(stack, slack, model, library, folder)

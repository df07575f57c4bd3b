"""Shows a turn while it is under way: a working status, slow steps, and text as it comes."""

import asyncio
import time
from contextlib import suppress
from typing import Any, Literal

from bot.queue.batch import Batch
from bot.slack.api import Json, SlackDown, SlackRefused
from bot.slack.budget import StreamBudget
from bot.slack.doubts import Doubt
from bot.slack.identity import Person
from bot.slack.place import Place
from bot.slack.posts import Posts, part_marker

FIRST_PAUSE = 0.5
PAUSE_GROWTH = 1.6  # So that a long answer still gets by on about five appends.
STREAMED_CHARACTERS = 5000  # Well within the first part of an answer that has to be split.

StepStatus = Literal["in_progress", "complete", "error"]


class Stream:
    """All of this is a nicety. After any trouble it just ends, and the reply shows the rest.

    The batch's journal notes `opening` before anything is shown, and `stream` once there is a message.
    """

    def __init__(self, posts: Posts, budget: StreamBudget, batch: Batch, place: Place, asker: Person) -> None:
        self.text = ""
        self.sent: str | None = None if batch.rerun else ""
        """The text that the message holds. None if we cannot be sure."""
        self.first_text_at: float | None = None
        self.in_doubt = batch.rerun
        """A call about it went unanswered, and may yet take effect."""
        self._api = posts.api
        self._doubts = posts.doubts
        self._budget = budget
        self._batch = batch
        self._place = place
        self._asker = asker
        self._steps: dict[str, Json] = {}
        self._has_news = asyncio.Event()
        self._ended = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def begin(self) -> None:
        if not self._batch.rerun:
            self._task = asyncio.create_task(self._run())

    def add(self, safe: str) -> None:
        self.text += safe
        if safe.strip():
            self._has_news.set()

    def step(self, id: str, title: str, status: StepStatus) -> None:
        self._steps[id] = {"type": "task_update", "id": id, "title": title[:200], "status": status}
        self._has_news.set()

    async def end(self) -> None:
        """Waits for a call that is on its way, since cancelling it would leave its outcome unknown."""
        self._ended.set()
        self._has_news.set()
        if self._task:
            await self._task

    async def abandon(self) -> None:
        self._ended.set()  # A call to Redis can swallow the cancellation.
        self._has_news.set()
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)

    def unsent(self, text: str) -> list[Json]:
        """The chunks that bring the message up to `text`."""
        rest = text.removeprefix(self.sent or "")
        return [*self._steps.values(), *([{"type": "markdown_text", "text": rest}] if rest else [])]

    async def set_status(self, status: Literal["processing", "active"]) -> None:
        """`processing` lasts an hour, so its reset is worth waiting and retrying for."""
        if not self._budget.has_sessions:
            return
        where: Json = {"channel_id": self._place.channel, "thread_ts": self._place.thread, "status": status}
        try:
            if status == "active":
                await self._api.call("agents.sessions.setStatus", **where)
            else:
                await self._api.once("agents.sessions.setStatus", wait=False, **where)
        except SlackDown:
            self.in_doubt = True
        except SlackRefused as refusal:
            self._budget.sessions_refused(refusal.code)

    async def look_later(self) -> None:
        if "opening" in self._batch.notes:
            await self._doubts.note(Doubt(self._place, part_marker(self._batch.id), streamed=True))

    async def _run(self) -> None:
        streamed = await self._budget.take("stream")
        if not (streamed or await self._budget.take("status")) or self._ended.is_set():
            return
        await self._batch.note("opening", str(time.time()))
        await self.set_status("processing")
        await self._has_news.wait()
        if self._ended.is_set() or not streamed:
            return
        with suppress(SlackRefused, SlackDown):
            recipient = {"recipient_user_id": self._asker.caller.id, "recipient_team_id": self._asker.team_id}
            started = await self._send(
                "chat.startStream", thread_ts=self._place.thread, **(recipient if self._place.shared else {})
            )
            await self._batch.note("stream", started["ts"])
            await self._append(started["ts"])

    async def _append(self, ts: str) -> None:
        pause = FIRST_PAUSE
        while not await self._ends_within(pause if self.sent else FIRST_PAUSE / 5):
            if self.unsent(self.text[:STREAMED_CHARACTERS]) and await self._budget.take("append"):
                await self._send("chat.appendStream", ts=ts)
                pause *= PAUSE_GROWTH

    async def _send(self, method: str, **arguments: Any) -> Json:
        text, steps = self.text[:STREAMED_CHARACTERS], dict(self._steps)
        try:
            result = await self._api.once(
                method, wait=False, channel=self._place.channel, chunks=self.unsent(text), **arguments
            )
        except SlackDown:
            self.in_doubt = True
            self.sent = None  # Appends have no sequence number, so sending it again could double it.
            raise
        self.sent = text
        self._steps = {id: step for id, step in self._steps.items() if step != steps.get(id)}
        self.first_text_at = self.first_text_at or (time.time() if text else None)
        return result

    async def _ends_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._ended.wait()
        return self._ended.is_set()

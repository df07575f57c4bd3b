"""One turn's reply: streamed while the budget allows, and in the end shown whole, once, whatever failed."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from bot.queue.batch import Batch
from bot.slack import blocks
from bot.slack.api import Json, SlackDown, SlackRefused
from bot.slack.budget import StreamBudget
from bot.slack.identity import Person
from bot.slack.place import Place
from bot.slack.posts import Post, Posts
from bot.slack.split import split

FIRST_PAUSE = 0.5
PAUSE_GROWTH = 1.6  # So that a long answer still gets by on about five appends.
STREAMED_CHARACTERS = 5000  # Well within the first part of an answer that has to be split.
CLOCK_SLACK = 5


@dataclass(frozen=True)
class Answer:
    text: str
    """Markdown that is already safe."""
    blocks: list[Json] = field(default_factory=list)
    """Shown under it."""


class Reply:
    """The batch's journal notes `opening` before a stream is asked for, and `stream` once it has a `ts`."""

    def __init__(self, posts: Posts, budget: StreamBudget, batch: Batch, place: Place, asker: Person) -> None:
        self.text = ""
        self.first_shown_at: float | None = None
        self._posts = posts.during(batch)
        self._budget = budget
        self._batch = batch
        self._place = place
        self._asker = asker
        self._sent: str | None = None  # What the stream holds. None if we cannot be sure.
        self._ended = asyncio.Event()
        self._streaming: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._streaming:
            self._streaming.cancel()
            await asyncio.gather(self._streaming, return_exceptions=True)

    def add(self, safe: str) -> None:
        self.text += safe
        if not self._streaming and not self._batch.rerun and self.text.strip():
            self._streaming = asyncio.create_task(self._stream())

    async def finish(self, answer: Answer) -> None:
        self._ended.set()
        if self._streaming:
            await self._streaming
        parts = split(answer.text)
        for number, part in enumerate(parts):
            under = answer.blocks if number == len(parts) - 1 else []
            post = Post(f"{self._batch.id}-{number}", part, [blocks.markdown(part), *under])
            if number > 0 or not await self._close_stream(part, post):
                await self._post(post, plainly=[*blocks.sections(part), *under])
            self.first_shown_at = self.first_shown_at or time.time()

    async def _post(self, post: Post, plainly: list[Json]) -> None:
        try:
            await self._posts.post(self._place, post, maybe_sent=self._batch.rerun)
        except SlackRefused:  # Slack expands Markdown into blocks of its own, which may break its own limits.
            await self._posts.post(self._place, replace(post, blocks=plainly))

    async def _stream(self) -> None:
        """Streaming is a nicety. After any trouble it just ends, and `finish` shows the rest."""
        if self._ended.is_set() or not await self._budget.take("stream") or self._ended.is_set():
            return
        await self._batch.note("opening", str(time.time()))
        with suppress(SlackRefused, SlackDown):
            ts = await self._start()
            self.first_shown_at = time.time()
            await self._batch.note("stream", ts)
            pause = FIRST_PAUSE
            while not await self._ends_within(pause):
                if self._sent != self.text[:STREAMED_CHARACTERS] and await self._budget.take("append"):
                    await self._send("chat.appendStream", ts=ts)
                    pause *= PAUSE_GROWTH

    async def _start(self) -> str:
        self._sent = ""
        recipient = {"recipient_user_id": self._asker.caller.id, "recipient_team_id": self._asker.team_id}
        started = await self._send(
            "chat.startStream", thread_ts=self._place.thread, **(recipient if self._place.shared else {})
        )
        return str(started["ts"])

    async def _send(self, method: str, **arguments: str) -> Json:
        text = self.text[:STREAMED_CHARACTERS]
        chunks = _chunks(text.removeprefix(self._sent or ""))
        try:
            result = await self._posts.api.once(
                method, wait=False, channel=self._place.channel, chunks=chunks, **arguments
            )
        except SlackDown:
            self._sent = None  # Appends have no sequence number, so sending it again could double it.
            raise
        self._sent = text
        return result

    async def _ends_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._ended.wait()
        return self._ended.is_set()

    async def _close_stream(self, text: str, post: Post) -> bool:
        """Makes the streamed message show `post`. False if there is no such message."""
        if not (ts := self._batch.notes.get("stream") or await self._lost_stream(post.marker)):
            return False
        api, stream = self._posts.api, {"channel": self._place.channel, "ts": ts}
        if self._sent is not None and text.startswith(self._sent):
            rest, under = _chunks(text.removeprefix(self._sent)), post.blocks[1:]
            with suppress(SlackRefused, SlackDown):
                await api.once(
                    "chat.stopStream",
                    wait=True,
                    chunks=rest or None,
                    blocks=under or None,
                    metadata=post.metadata,
                    **stream,
                )
                return True
        with suppress(SlackRefused):  # It is stopped already, or Slack has expired it.
            await api.call("chat.stopStream", **stream)
        try:
            await self._posts.update(self._place, ts, post)
        except SlackRefused:
            await self._posts.delete(self._place, ts)
            return False
        return True

    async def _lost_stream(self, marker: str) -> str | None:
        """A stream that Slack opened without our hearing of it. Only its author and time give it away."""
        if self._sent is not None or not (opening := self._batch.notes.get("opening")):
            return None
        ours = await self._posts.markers(self._place)
        since = float(opening) - CLOCK_SLACK
        return next((ts for ts, found in ours if found in (None, marker) and float(ts) > since), None)


def _chunks(text: str) -> list[Json]:
    return [{"type": "markdown_text", "text": text}] if text else []

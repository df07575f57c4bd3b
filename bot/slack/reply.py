"""One turn's reply. Whatever became of its stream, in the end it is shown whole, and once."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from bot.queue.batch import Batch, LeaseLost
from bot.slack import blocks
from bot.slack.api import Json, SlackDown, SlackRefused
from bot.slack.budget import StreamBudget
from bot.slack.identity import Person
from bot.slack.place import Place
from bot.slack.posts import Post, Posts, part_marker
from bot.slack.split import split
from bot.slack.stream import Stream

CLOCK_SLACK = 5
PART_CHARACTERS = 9000  # With its sources and footnotes, a part stays under Slack's ceiling for a message.


@dataclass(frozen=True)
class Answer:
    text: str
    """Markdown that is already safe. With none, the bot stays silent."""
    blocks: list[Json] = field(default_factory=list)
    """Shown under it."""


class Reply:
    def __init__(self, posts: Posts, budget: StreamBudget, batch: Batch, place: Place, asker: Person) -> None:
        self._posts = posts.during(batch, asker.caller.id)
        self._batch = batch
        self._place = place
        self._stopped_cleanly = False
        self.stream = Stream(self._posts, budget, batch, place, asker)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        await self.stream.abandon()
        if kind is LeaseLost:  # The successor may be long done, and knows nothing of what this worker just opened.
            await self.stream.look_later()

    async def finish(self, answer: Answer) -> None:
        await self.stream.end()
        try:
            await self._show(answer)
        finally:
            if "opening" in self._batch.notes and not self._stopped_cleanly:
                await self.stream.set_status("active")
        if self.stream.in_doubt:
            await self.stream.look_later()

    async def _show(self, answer: Answer) -> None:
        parts = split(answer.text, PART_CHARACTERS) if answer.text else []
        for number, part in enumerate(parts):
            under = answer.blocks if number == len(parts) - 1 else []
            post = Post(part_marker(self._batch.id, number), part, [blocks.markdown(part), *under])
            if number > 0 or not await self._close_stream(part, post):
                await self._post(part, post)
            self.stream.first_text_at = self.stream.first_text_at or time.time()

    async def _post(self, text: str, post: Post) -> None:
        try:
            await self._posts.post(self._place, post, maybe_sent=self._batch.rerun)
        except SlackRefused:  # Slack expands Markdown into blocks of its own, which may break its own limits.
            classic = [block for block in post.blocks[1:] if block["type"] != "context_actions"]
            await self._posts.post(self._place, replace(post, blocks=[*blocks.sections(text), *classic]))

    async def _close_stream(self, text: str, post: Post) -> bool:
        """Makes the streamed message show `post`. False if there is no such message."""
        if not (ts := self._batch.notes.get("stream") or await self._lost_stream(post.marker)):
            return False
        api = self._posts.api
        stream: Json = {"channel": self._place.channel, "ts": ts}
        if self.stream.sent is not None and text.startswith(self.stream.sent):
            rest, under = self.stream.unsent(text) or None, post.blocks[1:] or None
            with suppress(SlackRefused, SlackDown):
                await api.once("chat.stopStream", chunks=rest, blocks=under, metadata=post.metadata, **stream)
                self._stopped_cleanly = True  # Which resets the status too.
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
        if self.stream.sent is not None or not (opening := self._batch.notes.get("opening")):
            return None
        ours = await self._posts.markers(self._place)
        if any(found == marker for _, found in ours):
            return next(ts for ts, found in ours if found == marker)
        # Only the latest answer will do: an earlier turn's stray would put this one above that turn's.
        answers = [(ts, found) for ts, found in ours if found is None or found.endswith(part_marker(""))]
        ts, found = answers[-1] if answers else ("0", None)
        return ts if found is None and float(ts) > float(opening) - CLOCK_SLACK else None

"""Posting once. Slack has no idempotency key, so each post carries a marker that is looked for before any resend."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.queue.batch import Batch, LeaseLost
from bot.slack.api import Json, SlackApi, SlackDown, SlackRefused
from bot.slack.doubts import Doubt, Doubts
from bot.slack.identity import Bot
from bot.slack.place import Place
from bot.slack.safe_text import escape

LOOK_AFTER = (0.5, 2)  # A post that got no answer may still be on its way.
SLOW_SECONDS = 1  # A post that took longer may have outlasted its worker's lease.
MOST_SEARCHED = 2000
FALLBACK_CHARACTERS = 150


@dataclass(frozen=True)
class Post:
    marker: str
    summary: str
    """For notifications. Any text: it is escaped here."""
    blocks: list[Json]

    @property
    def metadata(self) -> Json:
        return {"event_type": "deskhand_post", "event_payload": {"id": self.marker}}

    @property
    def content(self) -> Json:
        text = escape(self.summary[:FALLBACK_CHARACTERS])
        return {"text": text, "blocks": self.blocks, "metadata": self.metadata}


def part_marker(run: str, part: int | str = 0) -> str:
    """Of one of a turn's messages. The answer's parts are numbered, and only the first is ever streamed."""
    return f"{run}-{part}"


class Posts:
    def __init__(self, api: SlackApi, bot: Bot, doubts: Doubts) -> None:
        self.api = api
        self.doubts = doubts
        self._bot = bot

    def during(self, batch: Batch, asker: str | None = None) -> "Posts":
        """The same, but silent from the moment that the batch passes to another worker."""
        return Posts(replace(self.api, guard=batch.write, asker=asker), self._bot, self.doubts)

    async def post(self, place: Place, post: Post, *, maybe_sent: bool = False) -> str:
        """Returns the message's `ts`. `maybe_sent` says that an earlier attempt may have posted it."""
        try:
            return await self._post(place, post, maybe_sent)
        except LeaseLost:  # However long this worker was paused, any copy of its own is looked for.
            await self.doubts.note(Doubt(place, post.marker))
            raise

    async def _post(self, place: Place, post: Post, maybe_sent: bool) -> str:
        for delay in (*LOOK_AFTER, None):
            found = await self.find(place, post.marker) if maybe_sent else None
            try:
                ts = found or await self._send(place, post)
            except SlackDown:
                if delay is None:
                    raise
                maybe_sent = True
                await asyncio.sleep(delay)
            else:
                return await self.doubts.note(Doubt(place, post.marker), ts) if maybe_sent else ts
        raise AssertionError("unreachable")

    async def show(self, place: Place, post: Post) -> str:
        """Posts it, or brings an earlier copy up to date."""
        if ts := await self.find(place, post.marker):
            await self.update(place, ts, post)
        return await self.doubts.note(Doubt(place, post.marker), ts or await self.post(place, post))

    async def update(self, place: Place, ts: str, post: Post) -> None:
        await self.api.call("chat.update", channel=place.channel, ts=ts, **post.content)

    async def delete(self, place: Place, ts: str) -> None:
        with suppress(SlackRefused):
            await self.api.call("chat.delete", channel=place.channel, ts=ts)

    async def find(self, place: Place, marker: str) -> str | None:
        return next((ts for ts, found in await self.markers(place) if found == marker), None)

    async def markers(self, place: Place) -> list[tuple[str, str | None]]:
        """The `ts` and marker of each of our messages there, oldest first. An open stream has no marker."""
        try:
            messages = await self.read(place)
        except SlackRefused:
            return []  # With no way to look, a second copy is better than none.
        return [
            (message["ts"], message.get("metadata", {}).get("event_payload", {}).get("id"))
            for message in messages
            if message.get("bot_id") == self._bot.bot_id
        ]

    async def read(self, place: Place, after: str | None = None) -> list[Json]:
        """A thread's messages, or the last day's at the top level of a channel. Oldest first."""
        messages = await self.api.pages(
            "conversations.replies" if place.thread else "conversations.history",
            "messages",
            most=MOST_SEARCHED,
            channel=place.channel,
            ts=place.thread or None,
            oldest=after if place.thread else f"{time.time() - 86400:.6f}",
            include_all_metadata=True,
        )
        # Slack sends a thread's root with every page, whatever `oldest` says.
        once = {message["ts"]: message for message in messages if message["ts"] > (after or "")}
        return [once[ts] for ts in sorted(once)]

    async def _send(self, place: Place, post: Post) -> str:
        began = time.monotonic()
        sent = await self.api.once(
            "chat.postMessage",
            channel=place.channel,
            thread_ts=place.thread or None,
            unfurl_links=False,
            unfurl_media=False,
            **post.content,
        )
        if self.api.guard and time.monotonic() - began > SLOW_SECONDS:
            await self.api.guard()
        return str(sent["ts"])

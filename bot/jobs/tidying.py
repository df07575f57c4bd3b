"""The later look at a doubtful message: removes second copies, and streams that opened unheard."""

from contextlib import suppress
from dataclasses import dataclass

import structlog

from bot.queue.inbox import Inbox
from bot.queue.jobs import Jobs
from bot.slack.api import SlackRefused
from bot.slack.doubts import Doubt
from bot.slack.posts import Post, Posts

log = structlog.get_logger()

TIDY = "tidy"
STRAY = Post("stray", "", [])


@dataclass(frozen=True)
class Tidying:
    posts: Posts
    inbox: Inbox
    jobs: Jobs

    async def tidy_due(self) -> None:
        for id in await self.posts.doubts.agenda.due():
            await self.jobs.remind(TIDY, id)

    async def tidy(self, id: str) -> None:
        doubt = Doubt.parse(id)
        keeper, due = await self.posts.doubts.recall(doubt)
        ours = await self.posts.markers(doubt.place)
        copies = [ts for ts, marker in ours if marker == doubt.marker]
        stays = keeper if keeper in copies else min(copies, default="")
        for ts in copies:
            if ts != stays:
                await self._remove(doubt, ts)
        if doubt.streamed:
            # Asked after the read: a stream that was open then, and has no turn now, is finished or is nobody's.
            if await self.inbox.in_hand(doubt.place.lane):
                return
            await self._remove_strays(doubt, ours)
        await self.posts.doubts.agenda.done(id, due)

    async def _remove_strays(self, doubt: Doubt, ours: list[tuple[str, str | None]]) -> None:
        api, place = self.posts.api, doubt.place
        for ts, marker in ours:
            with suppress(SlackRefused):
                if marker is None:  # Slack refuses this for anything but an open stream, so no answer is removed.
                    await api.once("chat.stopStream", channel=place.channel, ts=ts, metadata=STRAY.metadata)
                if marker in (None, STRAY.marker):
                    await self._remove(doubt, ts)
        with suppress(SlackRefused):
            await api.call(
                "agents.sessions.setStatus", channel_id=place.channel, thread_ts=place.thread, status="active"
            )

    async def _remove(self, doubt: Doubt, ts: str) -> None:
        await self.posts.delete(doubt.place, ts)
        log.info("copy_removed", key=doubt.marker)

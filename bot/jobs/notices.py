"""News for one person, sent to their DM once, in one thread per topic, and remembered by that thread."""

import time
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.agent import notes
from bot.agent.history import History, Turn
from bot.jobs.provenance import Provenance
from bot.queue.batch import Batch
from bot.queue.inbox import Inbox, Item
from bot.slack.api import SlackRefused
from bot.slack.identity import People
from bot.slack.place import Place
from bot.slack.posts import Post, Posts
from tools.tickets.numbering import Numbering

TOPIC_SECONDS = 400 * 86400


class Notice(BaseModel):
    kind: Literal["notice"] = "notice"
    user: str
    dm: Place
    topic: str
    post: Post
    text: str


@dataclass(frozen=True)
class Notices:
    redis: Redis
    inbox: Inbox
    people: People
    posts: Posts
    history: History
    numbering: Numbering

    async def send(self, user: str, topic: str, post: Post, text: str) -> None:
        """A marker that was sent in the last day is not sent again. `text` is what the model may later read."""
        try:
            dm = await self.people.dm_of(user)
        except SlackRefused:  # They have left.
            return
        body = Notice(user=user, dm=dm, topic=topic, post=post, text=text).model_dump_json()
        await self.inbox.put(Item(dm.lane, (f"{user}:{post.marker}",), time.time(), f"notice-{time.time()}", body))

    async def deliver(self, batch: Batch, notice: Notice) -> None:
        if "delivered" in batch.notes:
            return
        key = f"deskhand:person:{notice.user}:topic:{notice.topic}"
        root = str(await self.redis.get(key) or "")
        ts = await self.posts.during(batch).post(replace(notice.dm, thread=root), notice.post, maybe_sent=batch.rerun)
        id = f"{notice.dm.channel}:{root or ts}"
        conversation = await self.history.load(id)
        conversation.private = True
        conversation.turns.append(Turn.note(notice.user, notes.NOTICE.format(text=notice.text)))
        Provenance(conversation, self.numbering).from_elsewhere([notice.topic, notice.text], links=True)
        await batch.note(
            "delivered", ts, ("SET", key, root or ts, "EX", TOPIC_SECONDS), self.history.saving(id, conversation)
        )

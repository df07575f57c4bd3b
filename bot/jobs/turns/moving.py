"""Moves a turn out of a shared place and into the asker's DM."""

import time
from dataclasses import dataclass, replace

from bot.agent.history import History
from bot.jobs.turns.scene import Outcome, Scene
from bot.queue.batch import Batch
from bot.queue.inbox import Inbox
from bot.slack import blocks
from bot.slack.identity import People
from bot.slack.payloads import Said
from bot.slack.place import Place
from bot.slack.posts import Post, Posts, part_marker
from bot.slack.reply import Answer
from bot.slack.words import Words

QUOTED_CHARACTERS = 600


@dataclass(frozen=True)
class Moving:
    posts: Posts
    people: People
    inbox: Inbox
    history: History

    async def leave(self, scene: Scene) -> Outcome:
        """The pointer, and the writes that requeue the message with a copy of the history."""
        dm = await self.people.dm_of(scene.person.caller.id)
        moved = scene.messages[-1].model_copy(
            update={
                "place": dm,
                "moved_from": scene.place,
                "text": scene.text,
                "files": scene.files,
                "cards": scene.batch.notes.get("proposals", "").split(),
                "masked": any(said.masked for said in scene.messages),
                "unasked": False,
                "overtaken": False,
                "received_at": time.time(),
            }
        )
        writes = [
            self.history.saving(moved.conversation_copy, scene.conversation),
            *self.inbox.putting(moved.item()),
        ]
        return Outcome("moved", Answer(scene.words("reply.moved")), useful=True, writes=writes, wakes=dm.lane)

    async def arrive(self, batch: Batch, said: Said, words: Words) -> Place:
        """Starts the DM thread in which a moved message is answered."""
        if "root" not in batch.notes and said.moved_from:
            heading = words("reply.moved_here", channel=f"<#{said.moved_from.channel}>")
            body = [blocks.linked(heading), *blocks.sections(said.text[:QUOTED_CHARACTERS])]
            root = Post(part_marker(batch.id, "root"), said.text or words("reply.moved"), body)
            await batch.note("root", await self.posts.during(batch).post(said.place, root, maybe_sent=batch.rerun))
        return replace(said.place, thread=batch.notes["root"])

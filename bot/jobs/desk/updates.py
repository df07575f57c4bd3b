"""Brings public replies and changes of status to a ticket's requester."""

import time
from dataclasses import dataclass

from redis.asyncio import Redis

from bot.jobs.home import Home
from bot.jobs.notices import Notices
from bot.queue.jobs import Jobs
from bot.slack import blocks
from bot.slack.buttons import status_of, ticket_buttons
from bot.slack.identity import People
from bot.slack.posts import Post
from bot.slack.safe_text import linked_text
from bot.slack.words import Languages, Words
from bot.store.agenda import Agenda
from tools.registry import ToolError
from tools.tickets.desk import Desk, Ticket
from tools.tickets.ownership import own_ticket
from tools.tickets.watches import OPEN_SECONDS, Watches

UPDATE = "update"
REPLY_CHARACTERS = 6000


@dataclass(frozen=True)
class Updates:
    redis: Redis
    desk: Desk
    watches: Watches
    agenda: Agenda
    jobs: Jobs
    people: People
    languages: Languages
    notices: Notices
    home: Home

    async def poll(self) -> None:
        """The cursor moves only once what it passed is on the agenda."""
        key = f"{self.watches.prefix}:cursor"
        cursor, watched = await self.redis.get(key), await self.watches.all() if self.desk.needs_watch_list else {}
        changes = await self.desk.changes(str(cursor) if cursor else None, watched)
        if changes.ids:
            await self.redis.zadd(self.agenda.key, dict.fromkeys(changes.ids, 0))
        if changes.cursor != cursor:
            await self.redis.set(key, changes.cursor, ex=OPEN_SECONDS)
        for id in await self.agenda.due():
            await self.jobs.add(UPDATE, id)

    async def check(self, id: str) -> None:
        """A ticket's "updated" moves for internal notes too, so only a new public reply or status counts."""
        due = await self.redis.zscore(self.agenda.key, id)
        try:
            if not await self._tell_news(id):
                return
        except ToolError as error:
            if error.code not in ("not_found", "permission_denied"):  # Otherwise it is theirs no longer.
                raise
        await self.agenda.done(id, due)

    async def _tell_news(self, id: str) -> bool:
        """False if it must be looked at again."""
        watch = await self.watches.get(id)
        if watch is None or (person := await self.people.get(watch.person)).standing != "admitted":
            return True
        ticket, _ = await own_ticket(self.desk, person.caller, id)
        replies = [each for each in (await self.desk.comments(ticket))[1:] if each.id not in watch.seen]
        if watch.busy_until > time.time() or watch != await self.watches.get(id):
            return False
        words = self.languages.words(person.caller.locale)
        for reply in replies:
            if not reply.own:
                heading = words("update.reply", author=reply.author or "IT")
                await self._send(watch.person, ticket, words, reply.id, heading, reply.text)
        if ticket.status != watch.status:
            heading = words("update.status", status=status_of(words, ticket.status))
            await self._send(watch.person, ticket, words, f"{ticket.status}:{ticket.updated.timestamp()}", heading, "")
            await self.home.refresh(watch.person)
        if replies or ticket.status != watch.status:
            # Under the id that is watched: a merged or moved ticket answers with another.
            watched = ticket.model_copy(update={"id": id})
            await self.watches.note(watched, *(reply.id for reply in replies), status=ticket.status)
        return True

    async def _send(self, person: str, ticket: Ticket, words: Words, what: str, heading: str, text: str) -> None:
        shown = text if len(text) <= REPLY_CHARACTERS else f"{text[:REPLY_CHARACTERS]} […]"
        body = [
            blocks.linked(f"*{linked_text(ticket.id, ticket.url)}*"),
            blocks.context(ticket.title[:300] or "-"),
            *blocks.sections(f"{heading}\n{shown}".strip()),
            ticket_buttons(words, ticket.id, ticket.open, reply=True),
        ]
        post = Post(f"{ticket.id}:{what}", f"{ticket.id}: {heading}", body)
        await self.notices.send(person, ticket.id, post, f"Ticket {ticket.id} ({ticket.title}). {heading} {shown}")

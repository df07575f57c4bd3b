"""Answers one person's waiting messages. The answer is recorded before it is shown, so a rerun only shows it."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace

import structlog
from pydantic import TypeAdapter
from redis.asyncio import Redis

from bot.agent.history import History
from bot.jobs.desk.alerts import Alerts
from bot.jobs.provenance import Provenance
from bot.jobs.turns.deciding import Deciding
from bot.jobs.turns.folding import Folding
from bot.jobs.turns.scene import Outcome, Scene, failure_text
from bot.queue.batch import Batch
from bot.queue.inbox import Inbox
from bot.slack import blocks
from bot.slack.api import SlackDown, SlackRefused
from bot.slack.budget import StreamBudget
from bot.slack.doubts import Doubt
from bot.slack.identity import People, Person
from bot.slack.payloads import Said
from bot.slack.place import Place
from bot.slack.posts import Post, Posts, part_marker
from bot.slack.reply import Answer, Reply
from bot.slack.threads import Threads
from bot.slack.words import Languages
from bot.store.atomic import Command
from bot.store.usage import Usage
from tools.tickets.numbering import Numbering

log = structlog.get_logger()

ANSWER = TypeAdapter(Answer)
QUESTION_CHARACTERS = 300


@dataclass(frozen=True)
class Answering:
    redis: Redis
    people: People
    languages: Languages
    posts: Posts
    budget: StreamBudget
    threads: Threads
    history: History
    inbox: Inbox
    deciding: Deciding
    folding: Folding
    alerts: Alerts
    numbering: Numbering

    async def answer(self, batch: Batch, messages: list[Said]) -> None:
        first, last = messages[0], messages[-1]
        person = await self.people.get(first.user)
        if person.standing == "bot" or (person.standing != "admitted" and all(m.to != "bot" for m in messages)):
            return None
        words, scene = self.languages.words(person.caller.locale), None
        try:
            place = await self.deciding.moving.arrive(batch, last, words) if last.moved_from else last.place
        except SlackRefused:  # The pointer promised a DM, so the apology goes where the pointer is.
            apology = Answer(failure_text(words, "no_dm", batch))
            return await self._reply(batch, last.moved_from or last.place, person).finish(apology)
        async with self._reply(batch, place, person) as reply:
            if "answer" not in batch.notes:
                id = await self.threads.conversation_of(first)
                conversation = await self.history.load(id)
                provenance = Provenance(conversation, self.numbering)
                scene = Scene(batch, messages, person, words, place, reply.stream, id, conversation, provenance)
                await self._record(scene, await self._sparing(scene, await self.deciding.decide(scene)))
            outcome, _, recorded = batch.notes["answer"].partition(" ")
            answer = ANSWER.validate_json(recorded)
            try:
                await reply.finish(answer)
            except SlackRefused:  # The thread is locked or gone, or we were removed from the channel.
                await self._reply(replace(batch, notes={}), await self.people.dm_of(first.user), person).finish(answer)
        first_text = (reply.stream.first_text_at or time.time()) - first.received_at
        log.info("turn", outcome=outcome, person=first.user, first_text=first_text, rerun=batch.rerun)
        if scene:
            await self.folding.consider(scene)

    async def apologise(self, batch: Batch, said: Said) -> None:
        """For a batch that is given up. It relies on as little as it can, since anything may be what failed."""
        locale = "en"
        with suppress(Exception):
            locale = (await self.people.get(said.user)).caller.locale
        text = failure_text(self.languages.words(locale), "internal", batch)
        posts, post = self.posts.during(batch), Post(part_marker(batch.id, "sorry"), text, [blocks.markdown(text)])
        place = replace(said.place, thread=batch.notes.get("root", said.place.thread))
        try:
            await posts.post(place, post, maybe_sent=batch.rerun)
        except (SlackRefused, SlackDown):
            await posts.post(await self.people.dm_of(said.user), post, maybe_sent=batch.rerun)
        if "opening" in batch.notes:
            await posts.doubts.note(Doubt(place, part_marker(batch.id), streamed=True))

    async def _sparing(self, scene: Scene, outcome: Outcome) -> Outcome:
        """A flood over many threads is refused aloud once a minute: each refusal spends the channel's allowance."""
        if outcome.name != "too_fast" or not scene.place.shared:
            return outcome
        key = f"deskhand:person:{scene.person.caller.id}:told-too-fast"
        told_by = await self.redis.set(key, scene.batch.id, nx=True, get=True, ex=60)
        return outcome if told_by in (None, scene.batch.id) else replace(outcome, answer=Answer(""))

    def _reply(self, batch: Batch, place: Place, person: Person) -> Reply:
        return Reply(self.posts, self.budget, batch, place, person)

    async def _record(self, scene: Scene, outcome: Outcome) -> None:
        last = scene.messages[-1]
        if scene.unasked and outcome.answer.text:
            await self.deciding.catching_up.join(last)
        threads = [scene.place, *(said.place for said in scene.messages if said.place.thread)]
        joining = self.threads.joining(
            threads, scene.conversation_id, scene.place.thread if last.moved_from else last.ts
        )
        record = f"{outcome.name} {ANSWER.dump_json(outcome.answer).decode()}"
        await scene.batch.note("answer", record, *outcome.writes, *joining, *self._tallying(scene, outcome))
        if outcome.wakes:
            await self.inbox.wake(outcome.wakes)

    def _tallying(self, scene: Scene, outcome: Outcome) -> list[Command]:
        person, question = scene.person.caller.id, scene.text[:QUESTION_CHARACTERS]
        usage = Usage(
            kind="turn",
            conversation=scene.conversation_id,
            person=person,
            turn=scene.batch.id,
            outcome=outcome.name,
            tokens=outcome.tokens,
            articles=outcome.articles,
            unanswered=question if outcome.unanswered else "",
        )
        said = scene.messages[0]
        heard = outcome.name in ("answered", "basic", "silent") and said.typed
        return [usage.recording(), *(self.alerts.noting(person, question, said.ts) if heard else [])]

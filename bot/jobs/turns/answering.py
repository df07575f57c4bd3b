"""Answers one person's waiting messages. The answer is recorded before it is shown, so a rerun only shows it."""

import time
from dataclasses import dataclass, replace

import structlog
from pydantic import TypeAdapter

from bot.agent.dispatch import NeedsPrivacy
from bot.agent.history import History
from bot.jobs.turns.catching_up import CatchingUp
from bot.jobs.turns.moving import Moving
from bot.jobs.turns.proposing import Proposing
from bot.jobs.provenance import Provenance
from bot.jobs.turns.quotas import Quotas
from bot.jobs.turns.scene import Outcome, Scene, failed, failure_text
from bot.jobs.turns.with_model import ModelTurns
from bot.queue.batch import INTERRUPTIONS, Batch, LeaseLost
from bot.queue.inbox import Inbox
from bot.slack.api import SlackRefused
from bot.slack.budget import StreamBudget
from bot.slack.identity import People
from bot.slack.payloads import TEXT_LIMIT, Said
from bot.slack.posts import Posts
from bot.slack.reply import Answer, Reply
from bot.slack.threads import Threads
from bot.slack.words import Languages

log = structlog.get_logger()

ANSWER = TypeAdapter(Answer)
TRIES_BEFORE_APOLOGY = 5


@dataclass(frozen=True)
class Answering:
    people: People
    languages: Languages
    posts: Posts
    budget: StreamBudget
    threads: Threads
    history: History
    inbox: Inbox
    quotas: Quotas
    catching_up: CatchingUp
    moving: Moving
    proposing: Proposing
    turns: ModelTurns

    async def answer(self, batch: Batch, messages: list[Said]) -> None:
        first, last = messages[0], messages[-1]
        person = await self.people.get(first.user)
        if person.standing == "bot" or (person.standing != "admitted" and all(m.to != "bot" for m in messages)):
            return None
        words = self.languages.words(person.caller.locale)
        try:
            place = await self.moving.arrive(batch, last, words) if last.moved_from else last.place
        except SlackRefused:  # The pointer promised a DM, so the apology goes where the pointer is.
            apology = Answer(failure_text(words, "no_dm", batch))
            return await Reply(self.posts, self.budget, batch, last.moved_from or last.place, person).finish(apology)
        async with Reply(self.posts, self.budget, batch, place, person) as reply:
            if "answer" not in batch.notes:
                id = await self.threads.conversation_of(first)
                await self._record(Scene(batch, messages, person, words, place, reply, id, await self.history.load(id)))
            outcome, _, recorded = batch.notes["answer"].partition(" ")
            answer = ANSWER.validate_json(recorded)
            try:
                await reply.finish(answer)
            except SlackRefused:  # The thread is locked or gone, or we were removed from the channel.
                dm = await self.posts.dm_with(first.user)
                await Reply(self.posts, self.budget, replace(batch, notes={}), dm, person).finish(answer)
        first_text = (reply.first_shown_at or time.time()) - first.received_at
        log.info("turn", outcome=outcome, person=first.user, first_text=first_text, rerun=batch.rerun)

    async def _record(self, scene: Scene) -> None:
        await self.proposing.withdraw(scene)
        try:
            outcome = self._refusal(scene) or await self._respond(scene)
        except (*INTERRUPTIONS, LeaseLost):
            raise
        except Exception as error:
            log.error("turn_failed", error=error)
            outcome = failed(scene, "internal")
        threads = [scene.place, *(said.place for said in scene.messages if said.place.thread)]
        last = scene.messages[-1]
        joining = self.threads.joining(
            threads, scene.conversation_id, scene.place.thread if last.moved_from else last.ts
        )
        record = f"{outcome.name} {ANSWER.dump_json(outcome.answer).decode()}"
        await scene.batch.note("answer", record, *outcome.writes, *joining)
        if outcome.wakes:
            await self.inbox.wake(outcome.wakes)

    def _refusal(self, scene: Scene) -> Outcome | None:
        if scene.person.standing != "admitted":
            return Outcome("refused", Answer(scene.words(f"refusal.{scene.person.standing}")))
        if scene.batch.strikes >= TRIES_BEFORE_APOLOGY:
            return failed(scene, "internal")
        if (length := len(scene.messages[0].text)) > TEXT_LIMIT and not scene.messages[0].moved_from:
            return Outcome("too_long", Answer(scene.words("reply.too_long", length=length, limit=TEXT_LIMIT)))
        return None

    async def _respond(self, scene: Scene) -> Outcome:
        """Everything from here on is for an admitted person."""
        messages, conversation = scene.messages, scene.conversation
        for said in messages:
            if said.overtaken:
                await self.catching_up.later(said)
        if limit := await self.quotas.exceeded(scene.person.caller.id, [said.ts for said in messages]):
            return Outcome(limit, Answer(scene.words(f"refusal.{limit}", limit=self.quotas.messages_per_minute)))
        known_turns = len(conversation.turns)
        provenance = Provenance(conversation, self.turns.numbering)
        provenance.from_elsewhere(await self.catching_up.earlier(scene), links=False)
        if not messages[0].carries_on:
            provenance.from_asker(scene.text)
            conversation.read_until = max(conversation.read_until, messages[-1].ts)
        if not (scene.text or any(said.files for said in messages) or conversation.turns):
            return Outcome("empty", Answer(scene.words("reply.empty")))
        try:
            if scene.place.audience == "outside":
                raise NeedsPrivacy
            outcome = await self.turns.run(scene)
        except NeedsPrivacy:
            await self.proposing.withdraw(scene)
            outcome = await self.moving.leave(scene)
        if outcome.name == "failed_filtered":  # Kept, it would get every later turn blocked too.
            del conversation.turns[known_turns:]
        return replace(outcome, writes=[*outcome.writes, self.history.saving(scene.conversation_id, conversation)])

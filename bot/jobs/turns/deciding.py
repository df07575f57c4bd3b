"""What a turn comes to: refusals and limits first, then a response, or a move to the DM."""

from dataclasses import dataclass, replace

import structlog

from bot.agent.dispatch import NeedsPrivacy
from bot.agent.history import History
from bot.jobs.turns.catching_up import CatchingUp
from bot.jobs.turns.moving import Moving
from bot.jobs.turns.proposing import Proposing
from bot.jobs.turns.quotas import Quotas
from bot.jobs.turns.responding import Responding
from bot.jobs.turns.scene import Outcome, Scene, failed
from bot.queue.batch import INTERRUPTIONS, LeaseLost
from bot.slack import blocks
from bot.slack.channels import Channels
from bot.slack.payloads import TEXT_LIMIT
from bot.slack.reply import Answer

log = structlog.get_logger()

TRIES_BEFORE_APOLOGY = 5


@dataclass(frozen=True)
class Deciding:
    history: History
    quotas: Quotas
    channels: Channels
    catching_up: CatchingUp
    moving: Moving
    proposing: Proposing
    responding: Responding

    async def decide(self, scene: Scene) -> Outcome:
        await self.proposing.withdraw(scene)
        try:
            outcome = _refusal(scene) or await self._converse(scene)
        except (*INTERRUPTIONS, LeaseLost):
            raise
        except Exception as error:
            log.error("turn_failed", error=error)
            outcome = failed(scene, "internal")
        masked = outcome.name != "moved" and any(said.masked for said in scene.messages)
        if scene.unasked and not outcome.useful:
            answer = Answer(scene.words("reply.masked") if masked else "")
            return Outcome("silent", answer, tokens=outcome.tokens, unanswered=outcome.unanswered)
        if masked:
            warning = blocks.sections(scene.words("reply.masked"))
            return replace(outcome, answer=Answer(outcome.answer.text, [*warning, *outcome.answer.blocks]))
        return outcome

    async def _converse(self, scene: Scene) -> Outcome:
        messages, conversation = scene.messages, scene.conversation
        for said in messages:
            if said.overtaken:
                await self.catching_up.later(said)
        limit = await self.quotas.exceeded(scene.person.caller.id, [said.ts for said in messages])
        if limit == "too_fast":
            return Outcome(limit, Answer(scene.words("refusal.too_fast", limit=self.quotas.messages_per_minute)))
        known_turns = len(conversation.turns)
        scene.provenance.from_elsewhere(await self.catching_up.earlier(scene), links=False)
        if messages[0].typed:
            scene.provenance.from_asker(scene.text)
            conversation.read_until = max(conversation.read_until, messages[-1].ts)
        if not (scene.text or scene.files or conversation.turns):
            return Outcome("empty", Answer(scene.words("reply.empty")))
        try:
            if await self._outsiders_read(scene):
                raise NeedsPrivacy
            outcome = await self.responding.respond(scene, limit)
        except NeedsPrivacy:
            await self.proposing.withdraw(scene)
            outcome = await self.moving.leave(scene)
        if outcome.name == "failed_filtered":  # Kept, it would get every later turn blocked too.
            del conversation.turns[known_turns:]
        return replace(outcome, writes=[*outcome.writes, self.history.saving(scene.conversation_id, conversation)])

    async def _outsiders_read(self, scene: Scene) -> bool:
        if scene.messages[0].typed:  # Its event has just said so.
            return scene.place.audience == "outside"
        return await self.channels.open_to_outsiders(scene.place)


def _refusal(scene: Scene) -> Outcome | None:
    if scene.person.standing != "admitted":
        return Outcome("refused", Answer(scene.words(f"refusal.{scene.person.standing}")))
    if scene.batch.strikes >= TRIES_BEFORE_APOLOGY:
        return failed(scene, "internal")
    if (length := len(scene.messages[0].text)) > TEXT_LIMIT and not scene.messages[0].moved_from:
        return Outcome("too_long", Answer(scene.words("reply.too_long", length=length, limit=TEXT_LIMIT)))
    return None

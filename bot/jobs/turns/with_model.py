"""A turn with the model: the loop runs, its text flows into the reply, and code checks what it claimed."""

import asyncio
from dataclasses import dataclass

from bot.agent import notes
from bot.agent.dispatch import Dispatcher
from bot.agent.history import Turn
from bot.agent.loop import Loop
from bot.agent.model import Message, Model, ModelError
from bot.jobs.turns.proposing import Proposing
from bot.jobs.provenance import Provenance
from bot.jobs.turns.quotas import Quotas
from bot.jobs.turns.scene import Outcome, Scene, failed
from bot.slack import blocks
from bot.slack.reply import Answer
from bot.slack.safe_text import SafeText
from tools.registry import Preview
from tools.tickets.numbering import Numbering
from tools.toolbox import Call, Toolbox


@dataclass(frozen=True)
class ModelTurns:
    model: Model
    toolbox: Toolbox
    proposing: Proposing
    quotas: Quotas
    numbering: Numbering
    seconds: float

    async def run(self, scene: Scene) -> Outcome:
        """Adds the turn to the scene's conversation. Raises `NeedsPrivacy`."""
        provenance = Provenance(scene.conversation, self.numbering)
        safe = SafeText(scene.conversation.links)
        question = Message("user", _question(scene))
        loop = Loop(self.model, scene.conversation.turns, question, lambda text: scene.reply.add(safe.feed(text)))

        async def propose(call: Call, preview: Preview) -> str:
            provenance.from_elsewhere(preview.subject, links=False)
            return await self.proposing.propose(scene, call, preview)

        tools = Dispatcher(
            self.toolbox,
            scene.person.caller,
            scene.place.shared,
            propose,
            lambda tool, data: safe.allow(provenance.from_elsewhere(data, links=tool.links)),
        )
        try:
            async with asyncio.timeout(self.seconds):
                cut_off = (await loop.run(tools)).cut_off
            outcome = _checked(scene, loop, provenance, scene.reply.text + safe.flush(), cut_off)
        except ModelError as error:
            outcome = failed(scene, error.kind)
        except TimeoutError:
            outcome = failed(scene, "timeout")
        finally:
            await self.quotas.spend(scene.person.caller.id, loop.tokens)
        if outcome.name != "answered":
            loop.messages.append(Message("assistant", notes.NO_ANSWER))
        scene.conversation.turns.append(Turn(person=scene.person.caller.id, messages=loop.messages))
        return outcome


def _question(scene: Scene) -> str:
    if scene.messages[0].carries_on:
        return notes.CARRY_ON.format(then=scene.text)
    files = [notes.UNREAD_FILE.format(name=name) for said in scene.messages for name in said.files]
    text = "\n".join(filter(None, [scene.text, *files])) or notes.CALLED_IN
    return f"{scene.person.caller.name}: {text}" if scene.place.shared else text


def _checked(scene: Scene, loop: Loop, provenance: Provenance, text: str, cut_off: bool) -> Outcome:
    words, footnotes = scene.words, []
    if loop.messages[-1].role != "assistant" or not text.strip():
        if "proposals" not in scene.batch.notes:
            return failed(scene, "no_answer")
        text = text.strip() or words("reply.card_waiting")  # Some models say nothing after a call.
    if invented := provenance.invented_tickets("\n".join(m.text for m in loop.messages if m.role == "assistant")):
        ids = ", ".join(invented[:10])
        footnotes += blocks.sections(words("reply.no_such_ticket", ids=ids))
        loop.messages.append(Message("user", notes.INVENTED.format(ids=ids)))
    if cut_off:
        footnotes.append(blocks.context(words("reply.cut_short")))
    if any(said.files for said in scene.messages):
        footnotes.append(blocks.context(words("reply.unread_files")))
    return Outcome("answered", Answer(text, footnotes))

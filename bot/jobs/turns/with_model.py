"""A turn with the model: the loop runs, its text flows into the reply, and code checks what it claimed."""

import asyncio
from dataclasses import dataclass, replace

from bot.agent import notes
from bot.agent.breaker import Breaker
from bot.agent.dispatch import Dispatcher
from bot.agent.loop import Loop
from bot.agent.model import Message, ModelError
from bot.jobs.turns.briefing import TOPIC_CHARACTERS, Briefing, question, with_context
from bot.jobs.turns.citations import source_list
from bot.jobs.turns.offers import offers, rating
from bot.jobs.turns.proposing import Proposing
from bot.jobs.turns.quotas import Quotas
from bot.jobs.turns.scene import Outcome, Scene, failed
from bot.jobs.turns.tool_host import ToolHost
from bot.slack import blocks
from bot.slack.api import Json
from bot.slack.files import Attachment, Files
from bot.slack.reply import Answer
from bot.slack.stops import Stopped, Stops
from bot.slack.words import Words
from tools.knowledge.library import Passage
from tools.toolbox import Toolbox


@dataclass(frozen=True)
class WithModel:
    model: Breaker
    toolbox: Toolbox
    briefing: Briefing
    files: Files
    proposing: Proposing
    quotas: Quotas
    stops: Stops
    seconds: float

    async def run(self, scene: Scene, passages: list[Passage], incidents: str | None) -> Outcome:
        """Adds the turn to the scene's conversation. Raises `NeedsPrivacy`."""
        person, host = scene.person.caller.id, ToolHost(scene, self.proposing)
        attachments = await self.files.read(scene.files)
        asked, images = question(scene, attachments), tuple(file.image for file in attachments if file.image)
        prompt = with_context(asked, host.articles([vars(passage) for passage in passages]), incidents)
        loop = Loop(self.model, await self.briefing.earlier(scene), Message("user", prompt, images=images), host.show)
        try:
            outcome = await self._run(scene, host, loop)
        finally:
            await self.quotas.spend(person, loop.tokens)
        if images and not loop.messages[0].images:
            attachments = [replace(file, problem="no_images") if file.image else file for file in attachments]
        messages = [Message("user", question(scene, attachments)), *loop.messages[1:]]
        spoken = not scene.messages[0].carries_on
        scene.conversation.turns.append(scene.turn(messages, spoken=spoken, sources=outcome.articles.values()))
        under = [*host.footnotes, *_about_files(attachments, scene.words), *outcome.answer.blocks]
        answer = Answer(outcome.answer.text, under)
        return replace(outcome, answer=answer, tokens=loop.tokens, useful=outcome.useful or host.wrote)

    async def _run(self, scene: Scene, host: ToolHost, loop: Loop) -> Outcome:
        turn = scene.place, scene.person.caller.id, scene.messages[-1].ts
        try:
            if scene.batch.rerun and await self.stops.pressed_since(*turn):
                raise Stopped
            async with asyncio.timeout(self.seconds), self.stops.heeded(*turn, since=scene.began):
                completion = await loop.run(Dispatcher(self.toolbox, host))
            outcome = _checked(scene, host, loop, completion.cut_off)
        except Stopped:
            await self.proposing.withdraw(scene)
            outcome = Outcome("stopped", Answer(f"{host.whole_text()}\n\n_{scene.words('reply.stopped')}_".strip()))
        except ModelError as error:
            outcome = failed(scene, error.kind)
        except TimeoutError:
            if not loop.tokens and not scene.stream.text:
                self.model.trip(ModelError("unavailable"))  # Keep-alives can hold a dead call open for ever.
            outcome = failed(scene, "timeout")
        if outcome.name != "answered":
            loop.messages.append(Message("assistant", notes.STOPPED if outcome.name == "stopped" else notes.NO_ANSWER))
        return outcome


def _checked(scene: Scene, host: ToolHost, loop: Loop, cut_off: bool) -> Outcome:
    words, text, under = scene.words, host.whole_text(), []
    if loop.messages[-1].role != "assistant" or not text.strip():
        if not (scene.made_cards or host.citations.admits_gap):
            return failed(scene, "no_answer")
        text = text.strip() or words("reply.card_waiting" if scene.made_cards else "reply.no_article")
    written = "\n".join(message.text for message in loop.messages if message.role == "assistant")
    if written.rstrip().endswith("</tool_call>"):  # A call that the server did not take for one is no answer.
        return failed(scene, "bad_call")
    if invented := ", ".join(scene.provenance.invented_tickets(written)[:10]):
        under += blocks.sections(words("reply.no_such_ticket", ids=invented))
        loop.messages.append(Message("user", notes.INVENTED.format(ids=invented)))
    if cut_off:
        under.append(blocks.context(words("reply.cut_short")))
    if articles := host.citations.cited(written):
        scene.conversation.topic = " ".join(articles.values())[:TOPIC_CHARACTERS]
    unanswered = host.citations.admits_gap or (host.used == {"search_kb"} and not articles)
    under += source_list(articles, words)
    if not scene.made_cards:
        under += [offers(scene, tickets=False), rating(scene)] if unanswered else [rating(scene)]
    useful = scene.made_cards or (bool(articles or host.used - {"search_kb"}) and not unanswered)
    return Outcome("answered", Answer(text, under), useful, articles=articles, unanswered=unanswered)


def _about_files(attachments: list[Attachment], words: Words) -> list[Json]:
    lines = [words(f"file.{file.problem}", name=file.name[:80]) for file in attachments[:10] if file.problem]
    lines += [words("reply.masked")] if any(file.masked for file in attachments) else []
    return [blocks.context("\n".join(lines))] if lines else []

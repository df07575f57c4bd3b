"""Chooses how a message is answered: by a command, an open incident, the model, or basic mode."""

from dataclasses import dataclass, replace

from bot.agent import notes
from bot.jobs.turns.basic import COMMANDS, Basic
from bot.jobs.turns.briefing import Briefing
from bot.jobs.turns.known_problems import KnownProblems, displaced_question, status_of_things
from bot.jobs.turns.scene import Outcome, Scene
from bot.jobs.turns.with_model import WithModel
from bot.slack import blocks
from bot.slack.buttons import press
from bot.slack.reply import Answer
from bot.slack.words import Languages

MODEL_DOWN = {"failed_unavailable", "failed_quota", "failed_rejected", "failed_timeout"}


@dataclass(frozen=True)
class Responding:
    with_model: WithModel | None
    basic: Basic
    briefing: Briefing
    known_problems: KnownProblems
    languages: Languages
    it_channel: str | None

    async def respond(self, scene: Scene, spent: str | None) -> Outcome:
        """`spent` names a token allowance that has run out. Raises `NeedsPrivacy`."""
        said = scene.messages[0]
        if said.command == "not_that":
            scene = replace(scene, messages=[said.model_copy(update={"text": displaced_question(scene)})])
        elif said.command:
            return await self.basic.command(scene, said.command, ())
        typed = self.languages.typed(scene.text).name
        if typed == "human":
            return await self.basic.command(scene, typed, ())
        if typed == "incident" and scene.place.channel == self.it_channel:
            button = press(scene.words, "declare_incident", primary=True)
            return Outcome("basic", Answer(scene.words("incident.how"), [blocks.actions(button)]))
        if typed == "small_talk" and scene.unasked:
            return Outcome("silent", Answer(""))
        return await self._answer(scene, typed, spent)

    async def _answer(self, scene: Scene, typed: str, spent: str | None) -> Outcome:
        said, words, with_model = scene.messages[0], scene.words, None if spent else self.with_model
        is_question = typed not in (*COMMANDS, "small_talk", "new_ticket") and not said.carries_on
        incidents = await self.known_problems.incidents.open() if is_question else []
        if told := await self.known_problems.tell(scene, incidents, typed):
            return told
        if with_model and not scene.unasked:
            scene.stream.begin()
        # About a ticket of their own, passages would only be paid for twice: the model has to call a tool.
        passages = await self.briefing.passages(scene) if is_question and typed != "own_ticket" else []
        why, tokens = words(f"basic.{spent or 'no_model'}"), 0
        if with_model:
            listed = "; ".join(f"{each.title}: {each.message}" for each in incidents)
            outcome = await with_model.run(
                scene, passages, listed or (notes.NO_INCIDENTS if typed == "status" else None)
            )
            if outcome.name not in MODEL_DOWN or outcome.useful or said.carries_on:  # A card or a note must be told of.
                return outcome
            scene.conversation.turns.pop()
            why, tokens = f"{outcome.answer.text} {words('basic.meanwhile')}", outcome.tokens
        outcome = await self.basic.answer(scene, passages)
        status = [status_of_things(words, incidents)] if typed == "status" else []
        text = "\n\n".join([why, *status, outcome.answer.text])
        return replace(outcome, answer=replace(outcome.answer, text=text), tokens=tokens)

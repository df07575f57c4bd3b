"""Chooses how a message is answered: by a command, an open incident, the model, or basic mode."""

from dataclasses import dataclass, replace

from bot.agent import notes
from bot.agent.history import Turn
from bot.agent.model import Message
from bot.jobs.desk.incidents import Incident, Incidents
from bot.jobs.turns.basic import COMMANDS, Basic
from bot.jobs.turns.briefing import Briefing
from bot.jobs.turns.scene import Outcome, Scene
from bot.jobs.turns.with_model import WithModel
from bot.slack import blocks
from bot.slack.buttons import press
from bot.slack.reply import Answer
from bot.slack.safe_text import safe_text
from bot.slack.words import Languages
from tools.likeness import Likeness

MODEL_DOWN = {"failed_unavailable", "failed_quota", "failed_rejected", "failed_timeout"}


@dataclass(frozen=True)
class Responding:
    with_model: WithModel | None
    basic: Basic
    briefing: Briefing
    incidents: Incidents
    likeness: Likeness
    languages: Languages
    it_channel: str | None

    async def respond(self, scene: Scene, spent: str | None) -> Outcome:
        """`spent` names a token allowance that has run out. Raises `NeedsPrivacy`."""
        said = scene.messages[0]
        if said.command == "not_that":
            scene = replace(scene, messages=[said.model_copy(update={"text": scene.conversation.topic})])
        elif said.command:
            return await self.basic.command(scene, said.command, ())
        typed, captured = self.languages.typed(scene.text) or ("", ())
        if typed == "human":
            return await self.basic.command(scene, typed, ())
        if typed == "incident" and scene.place.channel == self.it_channel:
            button = press(scene.words, "declare_incident", primary=True)
            return Outcome("basic", Answer(scene.words("incident.how"), [blocks.actions(button)]))
        if typed == "small_talk" and scene.unasked:
            return Outcome("silent", Answer(""))
        is_question = typed not in (*COMMANDS, "small_talk") and not said.carries_on
        open_now = await self.incidents.open() if is_question else []
        if not said.command and (incident := await self._about(scene, open_now, asks_status=typed == "status")):
            return _tell(scene, incident)
        return await self._answer(scene, typed, captured, is_question, open_now, spent)

    async def _answer(
        self,
        scene: Scene,
        typed: str,
        captured: tuple[str, ...],
        is_question: bool,
        open_now: list[Incident],
        spent: str | None,
    ) -> Outcome:
        words, turns = scene.words, scene.conversation.turns
        if self.with_model and not spent and not scene.unasked:
            scene.stream.begin()
        passages = await self.briefing.passages(scene) if is_question else []
        why = words(f"basic.{spent or 'no_model'}")
        if self.with_model and not spent:
            listed = "; ".join(f"{each.title}: {each.message}" for each in open_now)
            outcome = await self.with_model.run(
                scene, passages, listed or (notes.NO_INCIDENTS if typed == "status" else None)
            )
            if outcome.name not in MODEL_DOWN or scene.made_cards or (not is_question and typed not in COMMANDS):
                return outcome
            turns.pop()
            why = f"{outcome.answer.text} {words('basic.meanwhile')}"
        if typed in COMMANDS:
            outcome = await self.basic.command(scene, typed, captured)
        else:
            outcome = self.basic.search(scene, passages, small_talk=typed == "small_talk")
        status = [_status(scene, open_now)] if typed == "status" else []
        return replace(outcome, answer=replace(outcome.answer, text="\n\n".join([why, *status, outcome.answer.text])))

    async def _about(self, scene: Scene, open_now: list[Incident], asks_status: bool) -> Incident | None:
        """A conversation hears of an incident once, unless it asks how things stand."""
        new = [each for each in open_now if asks_status or each.id not in scene.conversation.incidents]
        found = await self.likeness.incident_for(scene.text, [(i.title, i.message) for i in new]) if new else None
        return None if found is None else new[found]


def _tell(scene: Scene, incident: Incident) -> Outcome:
    words, conversation = scene.words, scene.conversation
    told = Message("assistant", notes.TOLD_OF_INCIDENT.format(title=incident.title, message=incident.message))
    turn = Turn(person=scene.person.caller.id, messages=[Message("user", scene.spoken), told], spoken=True)
    conversation.turns.append(turn)
    conversation.incidents = [*conversation.incidents[-20:], incident.id]
    conversation.topic = scene.text[:2000]  # "Something else" asks it again.
    buttons = press(words, "follow_incident", incident.id, primary=True), press(words, "not_that", scene.place)
    under = [blocks.header(incident.title), *blocks.sections(incident.message), blocks.actions(*buttons)]
    return Outcome("incident", Answer(words("incident.known"), under), useful=True)


def _status(scene: Scene, open_now: list[Incident]) -> str:
    titles = ", ".join(safe_text(incident.title) for incident in open_now[:10])
    return scene.words("incident.others", titles=titles) if open_now else scene.words("incident.none")

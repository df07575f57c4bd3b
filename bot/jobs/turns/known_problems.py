"""Tells someone who asks about an open incident of it, in place of troubleshooting."""

from dataclasses import dataclass

from bot.agent import notes
from bot.agent.model import Message
from bot.jobs.desk.incidents import Incident, Incidents
from bot.jobs.turns.scene import Outcome, Scene
from bot.slack import blocks
from bot.slack.buttons import press
from bot.slack.reply import Answer
from bot.slack.safe_text import safe_text
from bot.slack.words import Words
from tools.likeness import Likeness


@dataclass(frozen=True)
class KnownProblems:
    incidents: Incidents
    likeness: Likeness

    async def tell(self, scene: Scene, open_now: list[Incident], typed: str) -> Outcome | None:
        """A conversation hears of an incident once, unless it asks how things stand."""
        new = [each for each in open_now if typed == "status" or each.id not in scene.conversation.incidents]
        if (
            not new
            or scene.messages[0].command
            or typed == "own_ticket"
            or scene.provenance.numbering.named_in(scene.text)
        ):
            return None
        found = await self.likeness.incident_for(scene.text, [(each.title, each.message) for each in new])
        return None if found is None else _told(scene, new[found])


def _told(scene: Scene, incident: Incident) -> Outcome:
    words, conversation = scene.words, scene.conversation
    told = Message("assistant", notes.TOLD_OF_INCIDENT.format(title=incident.title, message=incident.message))
    turn = scene.turn([Message("user", scene.spoken), told])
    conversation.turns.append(turn)
    conversation.incidents = [*conversation.incidents[-20:], incident.id]
    me_too = press(words, "follow_incident", f"{incident.id} {len(incident.said)}", primary=True)
    buttons = blocks.actions(me_too, press(words, "not_that", f"{scene.place} {turn.id}"))
    under = [blocks.header(incident.title), *blocks.sections(incident.message), buttons]
    return Outcome("incident", Answer(words("incident.known"), under), useful=True)


def displaced_question(scene: Scene) -> str:
    """What was asked in the turn whose "Something else" was pressed."""
    turn = next((turn for turn in scene.conversation.turns if turn.id == scene.messages[0].about), None)
    return turn.messages[0].text.removeprefix(f"{scene.person.caller.name}: ") if turn else scene.text


def status_of_things(words: Words, open_now: list[Incident]) -> str:
    titles = ", ".join(safe_text(incident.title) for incident in open_now[:10])
    return words("incident.others", titles=titles) if open_now else words("incident.none")

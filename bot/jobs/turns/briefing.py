"""What the model is given with a question, beyond the history: articles, files, incidents, and what was folded away."""

import json
from dataclasses import dataclass

from bot.agent import notes
from bot.agent.history import History
from bot.agent.recollection import Recollection
from bot.approvals.proposals import Proposals
from bot.jobs.turns.scene import Scene
from bot.slack.files import Attachment
from tools.knowledge.library import Knowledge, Passage
from tools.registry import ToolError

PASSAGES = 3
TOPIC_CHARACTERS = 300


@dataclass(frozen=True)
class Briefing:
    knowledge: Knowledge | None
    proposals: Proposals
    history: History

    async def passages(self, scene: Scene) -> list[Passage]:
        """Searching before the first call spares the model a round. A follow-up is searched with its topic too."""
        text, conversation = scene.text, scene.conversation
        if self.knowledge is None or not text:
            return []
        try:
            found = await self.knowledge.relevant(text, PASSAGES, thorough=scene.unasked)
            followed = await self.knowledge.relevant(f"{conversation.topic}\n{text}", 1) if conversation.topic else []
        except ToolError:
            return []
        new_topic = found and (found[0].confident or scene.messages[0].starts_thread or not conversation.topic)
        if new_topic:
            conversation.topic = text[:TOPIC_CHARACTERS]
        ranked = [*found, *followed] if new_topic else [*followed, *found]
        return list({passage.source: passage for passage in ranked}.values())

    async def earlier(self, scene: Scene) -> Recollection:
        """Ticket numbers and waiting cards are put in by code, so they survive whatever a summary leaves out."""
        conversation, person = scene.conversation, scene.person.caller.id
        waiting = await self.proposals.waiting_for(person) if conversation.turns else []
        cards = [p for p in waiting if p.conversation == scene.conversation_id]
        recalled = notes.RECALLED.format(
            summary=conversation.summary,
            tickets=", ".join(conversation.discussed),
            cards="; ".join(f"{p.tool} {json.dumps(p.arguments, ensure_ascii=False)[:200]}" for p in cards),
        )
        return Recollection(conversation, self.history.budget(conversation), recalled)


def question(scene: Scene, attachments: list[Attachment]) -> str:
    """The person's message, as the history keeps it."""
    if scene.messages[0].carries_on:
        return notes.CARRY_ON.format(then=scene.text)
    said = scene.spoken if scene.text or attachments else f"{scene.spoken}{notes.CALLED_IN}"
    return "\n".join([said, *map(_attached, attachments)]).strip()


def with_context(question: str, articles: list[dict[str, str]], incidents: str | None) -> str:
    """For this turn only: kept, articles would crowd the history, and outlive their edits and restrictions."""
    listed = "\n\n".join(notes.ARTICLE.format(**article) for article in articles)
    parts = [
        listed and notes.ARTICLES.format(articles=listed),
        incidents and notes.INCIDENTS.format(incidents=incidents),
    ]
    return "\n\n".join(filter(None, [*parts, question]))


def _attached(file: Attachment) -> str:
    form = notes.UNREAD_FILE if file.problem else notes.IMAGE if file.image else notes.FILE
    return form.format(name=file.name, text=file.text)

"""Reads the parts of a channel thread that the bot did not hear."""

import time
from dataclasses import dataclass

from bot.agent import notes
from bot.agent.history import Turn
from bot.agent.model import Message
from bot.jobs.turns.scene import Scene
from bot.slack.api import SlackRefused
from bot.slack.files import IMAGE_TYPES, MOST_FILES
from bot.slack.identity import People
from bot.slack.intake import Intake
from bot.slack.payloads import TEXT_LIMIT, File, Said, read_message
from bot.slack.place import Place
from bot.slack.posts import Posts

MOST_MESSAGES = 30


@dataclass(frozen=True)
class CatchingUp:
    posts: Posts
    people: People
    intake: Intake

    async def earlier(self, scene: Scene) -> str:
        """Adds to the conversation what employees said before the bot was called in, and returns it."""
        mention = next((said for said in reversed(scene.messages) if said.to == "bot"), None)
        if not scene.place.shared or mention is None or mention.starts_thread:
            return ""
        asked = {said.ts for said in scene.messages}
        thread = await self._read(scene.place, after=scene.conversation.read_until)
        unheard = [
            said for said in thread if said.ts < mention.ts and said.ts not in asked and (said.text or said.files)
        ]
        chosen = unheard[:1] + unheard[1:][1 - MOST_MESSAGES :]  # The first usually states the problem.
        lines, speakers = [], set()
        for said in chosen:
            speaker = await self.people.get(said.user)
            if speaker.standing == "admitted":
                speakers.add(said.user)
                text = " ".join([said.text, *(_taken(scene, said, file) for file in said.files)])
                lines.append(f"{speaker.caller.name}: {text[: TEXT_LIMIT // min(len(chosen), 12)]}")
        if lines:
            context = Message("user", notes.EARLIER_IN_THREAD.format(messages="\n".join(lines)))
            scene.conversation.turns.append(Turn(person=mention.user, messages=[context], others=sorted(speakers)))
        return "\n".join(lines)

    async def join(self, question: Said) -> None:
        """The bot is about to answer unasked, and follows the asker from here as if it had been mentioned."""
        followed = await self.intake.threads.for_us(question.model_copy(update={"to": "bot"}))
        if followed and followed.overtaken:
            await self.later(question)

    async def later(self, mention: Said) -> None:
        """Takes in the replies that overtook a mention, and so were passed over."""
        for said in await self._read(mention.place, after=mention.ts):
            await self.intake.hear(said.model_copy(update={"overtaken": False}))

    async def _read(self, place: Place, after: str) -> list[Said]:
        try:
            messages = await self.posts.read(place, after or None)
        except SlackRefused:
            return []
        found = (read_message(message, place, self.intake.bot, time.time()) for message in messages)
        return [said for said in found if said]


def _taken(scene: Scene, said: Said, file: File) -> str:
    """Adds an earlier file to the turn if it can be read there, and returns its mark for its speaker's line."""
    # A text file is kept with the asker's turn, where forgetting a colleague would not find theirs.
    if len(scene.files) >= MOST_FILES or not (file.mimetype in IMAGE_TYPES or said.user == scene.person.caller.id):
        return notes.UNREAD_FILE.format(name=file.name)
    scene.earlier_files.append(file)
    return notes.EARLIER_FILE.format(name=file.name)

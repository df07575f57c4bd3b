"""A word for the one person who pressed a button, so that no click goes unanswered."""

from contextlib import suppress
from dataclasses import dataclass

from bot.queue.jobs import Jobs
from bot.slack import blocks
from bot.slack.api import SlackRefused
from bot.slack.buttons import press
from bot.slack.identity import People
from bot.slack.payloads import Click
from bot.slack.safe_text import escape
from bot.slack.words import Languages

WHISPER = "whisper"


@dataclass(frozen=True)
class Whispers:
    jobs: Jobs
    people: People
    languages: Languages

    async def add(self, click: Click, phrase: str, ticket_from: str = "") -> None:
        """`ticket_from` names a conversation, from which a ticket is then offered."""
        await self.jobs.add(WHISPER, "|".join([click.channel, click.thread, click.user, phrase, ticket_from]))

    async def send(self, subject: str) -> None:
        channel, thread, user, phrase, ticket_from = subject.split("|")
        words = self.languages.words((await self.people.get(user)).caller.locale)
        offer = [blocks.actions(press(words, "create_ticket", ticket_from, primary=True))] if ticket_from else []
        with suppress(SlackRefused):
            await self.people.api.once(
                "chat.postEphemeral",
                channel=channel or (await self.people.dm_of(user)).channel,  # The Home tab is in none.
                thread_ts=thread or None,
                user=user,
                text=escape(words(phrase)),
                blocks=[*blocks.sections(words(phrase)), *offer],
            )

"""Who the terminal's user is and where, and what each line that they type does."""

import re
from pathlib import Path

from bot.playground.actor import NO_ANSWER, NotPossible
from bot.playground.blocks import buttons_in
from bot.playground.company.cast import Company
from bot.playground.messages import Message
from bot.playground.terminal.activity import Activity
from bot.playground.terminal.screen import Choice, Screen, place_name
from bot.playground.workspace import Channel

HELP = Path(__file__).with_name("help.txt")


class Seat:
    def __init__(self, company: Company, screen: Screen, activity: Activity) -> None:
        self.person = company.people[0]
        self.channel = self.person.dm_channel
        self._thread: Message | None = None
        self._company = company
        self._screen = screen
        self._activity = activity

    @property
    def prompt(self) -> str:
        return f"{self.person.user.name} in {place_name(self.channel)}> "

    def news(self) -> list[Message]:
        """What this person has not been shown, or not as it is now."""
        person = self.person
        messages = [m for channel in self._company.channels_of(person) for m in person.messages_in(channel)]
        return [message for message in messages if not message.streaming and self._screen.is_new(person, message)]

    async def obey(self, line: str) -> None:
        if re.match(r"/[a-z]+(\s|$)", line):
            await self._command(line)
        elif re.fullmatch(r"\d\d?", line) and self._screen.choices:
            await self._press([choice for number, choice in enumerate(self._screen.choices, 1) if number == int(line)])
        elif line:
            await self._say(line)

    async def _command(self, line: str) -> None:
        match line.split(maxsplit=1):
            case ["/as", name]:
                self._become(name)
            case ["/in", name]:
                self._enter(self._channel_named(name))
            case ["/press", label]:
                await self._press([c for c in self._screen.choices if c[1].label.casefold() == label.casefold()])
            case ["/new"]:
                self._thread = None
            case ["/show"]:
                self._show_thread()
            case ["/home"]:
                self._activity.expect_change()
                await self.person.open_home()
            case ["/help"]:
                self._screen.note(HELP.read_text(encoding="utf-8").rstrip())
            case _:
                raise NotPossible(f"I cannot follow {line}. /help lists the commands.")

    async def _say(self, text: str) -> None:
        message = await self.person.say(self.channel, self.person.encode(text), self._thread)
        self._screen.skip(self.person, message)
        if self.channel.kind != "im" and not self._thread and self._company.workspace.bot_user_id not in message.text:
            self._screen.note("In a channel, Deskhand answers when you mention @Deskhand.")
        self._thread = self._thread or message

    async def _press(self, choices: list[Choice]) -> None:
        if not choices:
            raise NotPossible("There is no such button. /show numbers them again.")
        on, button = choices[0]
        if button not in buttons_in(on.blocks, feedback=True):
            raise NotPossible("That button is no longer there.")
        self._activity.expect_change()
        if not await self.person.click(on, button):
            raise NotPossible(NO_ANSWER)

    def _become(self, name: str) -> None:
        self.person = self._company.person(name)
        self._screen.choices = []
        if self.person.id in self.channel.members:
            self._show_thread()
        else:
            self._enter(self.person.dm_channel)

    def _channel_named(self, name: str) -> Channel:
        places = {place_name(each).lstrip("#").casefold(): each for each in self._company.channels_of(self.person)}
        if channel := places.get(name.lstrip("#").casefold()):
            return channel
        raise NotPossible(f"{self.person.user.name} can go to: {', '.join(places)}.")

    def _enter(self, channel: Channel) -> None:
        self.channel, self._thread = channel, channel.timeline[-1] if channel.timeline else None
        self._show_thread()

    def _show_thread(self) -> None:
        for message in self.person.messages_in(self.channel):
            if (self._thread and message.root_ts == self._thread.ts) or (message.buttons and not message.thread_ts):
                self._screen.show(self.person, message)

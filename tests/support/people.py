"""People in the Slack stand-in, so that a test reads as a story."""

import asyncio
import inspect

from bot.playground.actor import Actor
from bot.playground.messages import moment
from bot.playground.workspace import Message

PATIENCE = 10


class Person(Actor):
    """A `place` is a channel with its threads, the thread of a message, or `None` for anywhere."""

    async def dm(self, text, thread=None, **extra):
        return await self.say(self.dm_channel, text, thread, **extra)

    async def mention(self, channel, text, thread=None, **extra):
        return await self.say(channel, f"<@{self.workspace.bot_user_id}> {text}".rstrip(), thread, **extra)

    def sees(self, place=None):
        """The bot's messages that this person can read, oldest first."""
        return [message for message in self._reads(place) if message.user == self.workspace.bot_user_id]

    async def waits_for(self, text, place=None, *, within=PATIENCE):
        return await self._first(lambda m: text in m.shown, place, within, f"message with {text!r}")

    async def card(self, text="", place=None, *, within=PATIENCE):
        return await self._first(lambda m: m.buttons and text in m.shown, place, within, f"card with {text!r}")

    def transcript(self):
        lines = [self._line(message) for message in self._reads(None)[-40:]] or ["(nothing)"]
        if self.stand_in.refusals:
            lines.append(f"Slack refused: {self.stand_in.refusals}")
        return "\n".join(lines)

    def _reads(self, place):
        if isinstance(place, Message):
            channel = self.workspace.channels[place.channel]
            root = channel.by_ts[place.root_ts]
            messages = [root, *channel.replies.get(root.ts, []), *channel.ephemerals]
        else:
            channels = [place] if place else self.workspace.channels.values()
            messages = [m for each in channels if self.user in each.members for m in each.by_ts.values()]
        return sorted({message for message in messages if self._finds(message, place)}, key=moment)

    def _finds(self, message, place):
        if message.deleted or not self.workspace.can_see(self.user, message):
            return False
        return not isinstance(place, Message) or message.root_ts == place.root_ts

    async def _first(self, wanted, place, within, description):
        __tracebackhide__ = True
        found = asyncio.get_running_loop().create_future()

        def consider(message):
            finished = message and message.user == self.workspace.bot_user_id and not message.streaming
            if finished and not found.done() and self._finds(message, place) and wanted(message):
                found.set_result(message)

        for message in self.sees(place):
            consider(message)
        channel = place.channel if isinstance(place, Message) else place and place.id
        unsubscribe = self.workspace.subscribe(lambda change: consider(change.message), channel)
        try:
            return await asyncio.wait_for(found, within)
        except TimeoutError:
            problem = f"{self.user.name} saw no {description} in {within} s, only:\n{self.transcript()}"
            raise AssertionError(problem) from None
        finally:
            unsubscribe()

    def _line(self, message):
        where = self.workspace.channels[message.channel]
        notes = {
            "in thread": message.thread_ts,
            "ephemeral": message.visible_to,
            "streaming": message.streaming,
        }
        labels = ["DM" if where.kind == "im" else f"#{where.name}", *(n for n, on in notes.items() if on)]
        buttons = "".join(f" [{label}]" for label in message.buttons)
        author = self.workspace.users[message.user].name
        return f"  {author} ({', '.join(labels)}): {message.shown[:500]!r}{buttons}"


async def eventually(predicate, *, within=PATIENCE):
    """The first true value of a plain or async predicate. It polls, so the state may be anywhere."""
    __tracebackhide__ = True
    deadline = asyncio.get_running_loop().time() + within
    while True:
        value = predicate()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        if asyncio.get_running_loop().time() > deadline:
            raise AssertionError(f"Still false after {within} s: {_source(predicate)}")
        await asyncio.sleep(0.01)


def _source(predicate):
    try:
        return inspect.getsource(predicate).strip()
    except (OSError, TypeError):
        return repr(predicate)

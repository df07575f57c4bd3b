"""The state of one Slack workspace, with a clock that can be moved and no I/O."""

import itertools
import time
from bisect import insort
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from bot.playground.blocks import Json, with_ids
from bot.playground.messages import Message, Stream, StreamEnd, View, moment

__all__ = ["Change", "Channel", "Message", "Trigger", "User", "View", "Workspace"]

STREAM_SECONDS = 300

ChannelKind = Literal["channel", "group", "im", "mpim"]


@dataclass(eq=False)
class User:
    id: str
    name: str
    team_id: str
    email: str | None
    locale: str = "en-US"
    tz: str = "UTC"
    guest: bool = False
    bot: bool = False
    deleted: bool = False


class Members(set[str]):
    """User ids. A `User` may stand for its id."""

    def add(self, member: User | str) -> None:
        super().add(_id_of(member))

    def remove(self, member: User | str) -> None:
        super().remove(_id_of(member))

    def discard(self, member: object) -> None:
        super().discard(_id_of(member))

    def __contains__(self, member: object) -> bool:
        return super().__contains__(_id_of(member))


def _id_of(member: object) -> str:
    return str(getattr(member, "id", member))


@dataclass(eq=False)
class Channel:
    id: str
    name: str
    kind: ChannelKind
    members: Members = field(repr=False)
    external: bool = False
    by_ts: dict[str, Message] = field(default_factory=dict, repr=False)
    """Everything ever posted here, ephemeral and deleted messages too."""
    timeline: list[Message] = field(default_factory=list, repr=False)
    """The top-level messages, oldest first."""
    replies: dict[str, list[Message]] = field(default_factory=dict, repr=False)
    ephemerals: list[Message] = field(default_factory=list, repr=False)

    def find(self, ts: str) -> Message | None:
        """A message that the Web API can address."""
        message = self.by_ts.get(ts)
        return message if message and not message.deleted and not message.visible_to else None

    def list_for(self, message: Message) -> list[Message]:
        if message.visible_to:
            return self.ephemerals
        return self.replies.setdefault(message.thread_ts, []) if message.thread_ts else self.timeline


@dataclass
class Trigger:
    """One click or submission, which lets the app open one modal."""

    id: str
    user: str
    at: float
    opened_view: bool = False


@dataclass(frozen=True)
class Change:
    kind: Literal["posted", "streamed", "edited", "deleted", "view", "session"]
    message: Message | None = None
    previous: Message | None = None
    view: View | None = None


Subscriber = Callable[[Change], None]


class Workspace:
    def __init__(self, team_id: str = "T0PLAY", bot_user_id: str = "U0BOT", bot_id: str = "B0BOT") -> None:
        self.team_id = team_id
        self.bot_user_id = bot_user_id
        self.bot_id = bot_id
        self.app_id = "A0PLAY"
        self.users: dict[str, User] = {}
        self.channels: dict[str, Channel] = {}
        self.dms: dict[str, Channel] = {}
        self.triggers: dict[str, Trigger] = {}
        self.views: dict[str, View] = {}
        self.modals: defaultdict[str, list[View]] = defaultdict(list)
        """Each user's stack of open modals."""
        self.homes: dict[str, View] = {}
        self.statuses: dict[tuple[str, str], str] = {}
        """The status of the agent's session in each thread, by channel id and `thread_ts`."""
        self.pings: list[str] = []
        """Every token in the bot's text that would notify someone."""
        self.unfurls: list[str] = []
        """Every URL from the bot that Slack's servers would fetch."""
        self._serial = itertools.count(1)
        self._skipped = 0.0
        self._last_microsecond = 0
        self._streams: deque[tuple[Message, Stream]] = deque()
        self._subscribers: defaultdict[str | None, list[Subscriber]] = defaultdict(list)
        self.add_user("deskhand", id=bot_user_id, email=None, bot=True)

    def now(self) -> float:
        return time.time() + self._skipped

    def advance(self, seconds: float) -> None:
        self._skipped += seconds
        self.expire_streams()

    def mint_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, int(self.now() * 1_000_000))
        return "{}.{:06d}".format(*divmod(self._last_microsecond, 1_000_000))

    def mint_id(self, prefix: str) -> str:
        return f"{prefix}{next(self._serial):08d}"

    def add_user(
        self,
        name: str,
        *,
        id: str | None = None,
        email: str | None = "",
        locale: str = "en-US",
        tz: str = "UTC",
        guest: bool = False,
        outsider: bool = False,
        bot: bool = False,
    ) -> User:
        """The address defaults to one made from the name; `None` gives a profile without any."""
        if email == "":
            email = f"{name.lower().replace(' ', '.')}@example.com"
        team_id = "T0OUTSIDE" if outsider else self.team_id
        user = User(id or self.mint_id("U"), name, team_id, email, locale, tz, guest, bot)
        self.users[user.id] = user
        return user

    def add_channel(
        self,
        name: str,
        members: Iterable[User | str],
        *,
        id: str | None = None,
        private: bool = False,
        external: bool = False,
        group_dm: bool = False,
    ) -> Channel:
        # Private channels and group DMs have `C` ids too, so that nobody reads privacy from a prefix.
        kind: ChannelKind = "mpim" if group_dm else "group" if private else "channel"
        ids = Members([self.bot_user_id, *map(_id_of, members)])
        channel = Channel(id or self.mint_id("C"), name, kind, ids, external)
        self.channels[channel.id] = channel
        return channel

    def dm_with(self, user: User, *, id: str | None = None) -> Channel:
        if user.id not in self.dms:
            external = user.team_id != self.team_id
            channel = self.add_channel(user.name, [user], id=id or self.mint_id("D"), external=external)
            channel.kind = "im"
            self.dms[user.id] = channel
        return self.dms[user.id]

    def names(self) -> dict[str, str]:
        """What each user's and channel's id is shown as."""
        return {id: each.name for id, each in (self.users | self.channels).items()}

    def can_see(self, user: User, message: Message) -> bool:
        return user.id in self.channels[message.channel].members and message.visible_to in (None, user.id)

    def post(self, message: Message) -> Message:
        channel = self.channels[message.channel]
        channel.by_ts[message.ts] = message
        insort(channel.list_for(message), message, key=moment)
        if message.stream:
            self._streams.append((message, message.stream))
        self.announce(Change("posted", message))
        return message

    def edit(self, message: Message, text: str, blocks: list[Json]) -> Message:
        """Replace all that a message shows, and return it as it was."""
        previous = message.snapshot()
        message.text, message.blocks, message.stream = text, blocks, None
        message.edited = self.mint_ts()
        self.announce(Change("edited", message, previous))
        return previous

    def delete(self, message: Message) -> None:
        self.channels[message.channel].list_for(message).remove(message)
        message.deleted = True
        self.announce(Change("deleted", message))

    def end_stream(self, message: Message, stream: Stream, how: StreamEnd) -> None:
        previous = message.snapshot()
        stream.state = how
        self.announce(Change("edited", message, previous))

    def expire_streams(self) -> None:
        while self._streams and self.now() - self._streams[0][1].started >= STREAM_SECONDS:
            message, stream = self._streams.popleft()
            if stream.state == "open" and not message.deleted:
                self.end_stream(message, stream, "expired")
                self.set_status(message.channel, message.root_ts, "active")

    def set_status(self, channel_id: str, thread_ts: str, status: str) -> None:
        self.statuses[channel_id, thread_ts] = status
        self.announce(Change("session"))

    def add_trigger(self, user: User) -> Trigger:
        trigger = Trigger(self.mint_id("trigger."), user.id, self.now())
        self.triggers[trigger.id] = trigger
        return trigger

    def show_view(self, user_id: str, content: Json, replacing: View | None = None) -> View:
        view = replacing or View(self.mint_id("V"), user_id, content, "")
        view.content, view.hash = {**content, "blocks": with_ids(content["blocks"])}, self.mint_ts()
        self.views[view.id] = view
        if content["type"] == "home":
            self.homes[user_id] = view
        elif not replacing:
            self.modals[user_id].append(view)
        self.announce(Change("view", view=view))
        return view

    def close_modal(self, user_id: str) -> None:
        view = self.modals[user_id].pop()
        del self.views[view.id]
        self.announce(Change("view", view=view))

    def subscribe(self, callback: Subscriber, channel: str | None = None) -> Callable[[], None]:
        """Call back on each change, or on those in one channel. Returns the way to stop."""
        self._subscribers[channel].append(callback)
        return lambda: self._subscribers[channel].remove(callback)

    def announce(self, change: Change) -> None:
        local = self._subscribers[change.message.channel] if change.message else []
        for callback in self._subscribers[None] + local:
            callback(change)

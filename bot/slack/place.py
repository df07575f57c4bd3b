"""Where in Slack something is said, and who can read it there."""

from dataclasses import dataclass
from typing import Literal, cast

Audience = Literal["private", "company", "outside"]


@dataclass(frozen=True)
class Place:
    audience: Audience
    channel: str
    thread: str = ""
    """The root message's `ts`. Empty means the top level of the channel."""

    @property
    def shared(self) -> bool:
        return self.audience != "private"

    @property
    def lane(self) -> str:
        """A DM is one lane, as a conversation there can run over several threads."""
        return f"{self.channel}:{self.thread}" if self.shared else self.channel

    def __str__(self) -> str:
        return f"{self.audience}:{self.channel}:{self.thread}"

    @classmethod
    def parse(cls, text: str) -> "Place":
        audience, channel, thread = text.split(":")
        return cls(cast(Audience, audience), channel, thread)

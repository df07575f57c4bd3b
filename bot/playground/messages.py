"""The things that a person reads in the workspace: messages, modals and the Home tab."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal

from bot.playground.blocks import Json, buttons_in, text_of

StreamEnd = Literal["stopped", "stopped_by_user", "expired"]


@dataclass
class Stream:
    """What has been streamed into a message."""

    started: float
    state: Literal["open"] | StreamEnd = "open"
    form: str | None = None
    """`chunks` or `markdown_text`: a stream is locked to the one that it began with."""
    markdown: str = ""
    plan: str = ""
    tasks: dict[str, Json] = field(default_factory=dict)


@dataclass(eq=False)
class Message:
    """A live message: it changes as it is streamed into or edited."""

    channel: str
    ts: str
    user: str
    text: str = ""
    thread_ts: str | None = None
    blocks: list[Json] = field(default_factory=list)
    metadata: Json | None = None
    visible_to: str | None = None
    """The id of the only reader, if the message is ephemeral."""
    stream: Stream | None = field(default=None, repr=False)
    edited: str | None = field(default=None, repr=False)
    deleted: bool = field(default=False, repr=False)
    extra: Json = field(default_factory=dict, repr=False)
    """Further event fields, such as `subtype` and `files`."""
    events: list[Json] = field(default_factory=list, repr=False)
    """The event bodies of a person's post, or of their latest edit."""

    @property
    def streaming(self) -> bool:
        return self.stream is not None and self.stream.state == "open"

    @property
    def streamed(self) -> str:
        return self.stream.markdown if self.stream else ""

    @property
    def root_ts(self) -> str:
        return self.thread_ts or self.ts

    @property
    def body(self) -> list[Json]:
        """The blocks that a client draws. The top-level text shows only when there is nothing else."""
        if self.streamed:
            return [{"type": "markdown", "text": self.streamed, "block_id": "streamed"}, *self.blocks]
        if self.text and not self.blocks:
            return [{"type": "section", "text": {"type": "mrkdwn", "text": self.text}, "block_id": "text"}]
        return self.blocks

    @property
    def shown(self) -> str:
        """All the text that a reader sees, with entities displayed as their characters."""
        return "\n".join(text_of(self.body))

    @property
    def buttons(self) -> list[str]:
        return [button.label for button in buttons_in(self.blocks)]

    def snapshot(self) -> "Message":
        """The message as it is now, as a client that stops refreshing would keep it."""
        stream = self.stream and replace(self.stream, tasks=dict(self.stream.tasks))
        return replace(self, blocks=list(self.blocks), stream=stream)


@dataclass(eq=False)
class View:
    """A modal or a Home tab."""

    id: str
    user: str
    content: Json
    hash: str

    @property
    def blocks(self) -> list[Json]:
        return list(self.content["blocks"])

    @property
    def shown(self) -> str:
        title = [self.content["title"]] if "title" in self.content else []
        return "\n".join(text_of(title + self.blocks))

    @property
    def buttons(self) -> list[str]:
        return [button.label for button in buttons_in(self.blocks)]


def moment(message: Message) -> Decimal:
    """The sort key of messages. A float would lose the last digits of a `ts`."""
    return Decimal(message.ts)

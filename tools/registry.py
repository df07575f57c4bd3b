"""What a tool is: the decorator, what the program hands it, and how it fails."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

ErrorCode = Literal[
    "unknown_tool", "invalid_arguments", "not_found", "permission_denied", "tool_timeout", "tool_failed"
]
Function = Callable[..., Any]


@dataclass(frozen=True)
class Caller:
    """The person a tool works for, as Slack reports them. The model has no say in it."""

    id: str
    name: str
    email: str | None = None
    locale: str = "en-US"
    time_zone: str = "UTC"


class Key(str):
    """The idempotency key: the same on every attempt at one confirmed card, or at one call of a turn."""


class ToolError(Exception):
    """A refusal. Raised by an action, it promises that nothing was changed.

    The model and the person may both read `message`. `phrase` names its translation, if it has one.
    """

    def __init__(self, code: ErrorCode, message: str, phrase: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.phrase = phrase


@dataclass(frozen=True)
class Preview:
    """What an action found out before its card is posted."""

    subject: str | None = None
    """What it acts on. A newer card for the same person, tool and subject withdraws the older."""
    detail: str | None = None
    """A line for the card, shown only in the person's DM."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """Arguments in their exact form, which replace the model's on the card and in the call."""
    approvers: str | None = None
    """For an action whose approvers depend on its arguments."""


@dataclass(frozen=True)
class Tool:
    function: Function
    read_only: bool
    shareable: bool
    links: bool
    leaves_company: bool
    unconfirmed: bool
    approvers: str | None
    preview: Function | None
    look_up: Function | None

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def needs_click(self) -> bool:
        return not (self.read_only or self.unconfirmed)


def tool(
    *,
    read_only: bool = False,
    shareable: bool = False,
    links: bool = False,
    leaves_company: bool = False,
    unconfirmed: bool = False,
    approvers: str | None = None,
    preview: Function | None = None,
    look_up: Function | None = None,
) -> Callable[[Function], Tool]:
    """Make a function a tool. Its schema comes from its signature and docstring.

    read_only: it changes nothing, so it runs without a click.
    shareable: anyone in the company may see its result, so it runs in channels too.
    links: URLs in its result may be live links in an answer.
    leaves_company: it sends its arguments outside, so it is withheld once a conversation holds private results.
    unconfirmed: it writes something harmless with no click, and code reports that under the answer.
    approvers: the id of a private channel, one of whose members must approve after the requester confirms.
    preview: runs before an action's card is posted, and returns a `Preview` or refuses.
    look_up: runs after a crash or timeout. Returns the action's result if its `Key` was written, None if
        it was not, and raises if it cannot tell.

    `preview` and `look_up` take any of the tool's own parameters, by name, and whatever the program supplies.
    """
    if approvers and (read_only or unconfirmed):
        raise ValueError("a tool with approvers needs a click, so it cannot be read_only or unconfirmed")
    return lambda function: Tool(
        function, read_only, shareable, links, leaves_company, unconfirmed, approvers, preview, look_up
    )

"""The channel where IT staff work, and what must hold before anything is shown or done there."""

from dataclasses import dataclass

from bot.slack.api import SlackDown
from bot.slack.boards import Boards
from bot.slack.channels import Channels
from bot.slack.place import Place
from bot.slack.posts import Post
from bot.slack.words import Words
from tools.registry import Caller, ToolError


@dataclass(frozen=True)
class Staff:
    channel: str | None
    words: Words
    channels: Channels
    boards: Boards

    async def reachable(self) -> bool:
        return self.channel is not None and not await self.channels.fault(self.channel)

    async def show(self, post: Post, thread: str = "", *, update: bool = True) -> str:
        """Only after `reachable`."""
        return await self.boards.show(self._place(thread), post, update=update)

    async def tried(self, marker: str) -> bool:
        return await self.boards.tried(self._place(), marker)

    async def posted(self, marker: str) -> bool:
        return await self.boards.posted(self._place(), marker)

    async def require(self, caller: Caller) -> None:
        try:
            admitted = self.channel is not None and await self.channels.admits(self.channel, caller.id)
        except SlackDown:
            raise ToolError("tool_failed", "Slack could not be asked who is in the channel.", "tool_failed") from None
        if not admitted:
            raise ToolError("permission_denied", "Only members of the private IT channel may do that.", "not_staff")

    def _place(self, thread: str = "") -> Place:
        return Place("company", self.channel or "", thread)

"""The private channels where staff and approvers work: whether one is fit for that, and who is in it."""

from dataclasses import dataclass

import structlog

from bot.slack.api import SlackApi, SlackRefused

log = structlog.get_logger()

MOST_MEMBERS = 20_000


@dataclass(frozen=True)
class Channels:
    api: SlackApi

    async def fault(self, id: str) -> str | None:
        """Why tickets and requests must not be shown there. Asked afresh, as a channel can be opened up any time."""
        try:
            channel = (await self.api.call("conversations.info", channel=id))["channel"]
        except SlackRefused as refusal:
            # We ask only for `groups:read`, so Slack will not describe a public channel.
            fault = "is public" if refusal.code == "missing_scope" else "does not exist, or the bot is not in it"
        else:
            faults = {
                "is shared outside": channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"),
                "is public": not channel.get("is_private"),
                "is archived": channel.get("is_archived"),
            }
            if not (fault := next((text for text, holds in faults.items() if holds), "")):
                return None
        log.error("channel_refused", channel=id, cause=fault)
        return fault

    async def admits(self, id: str, user: str) -> bool:
        if await self.fault(id):
            return False
        return user in await self.api.pages("conversations.members", "members", most=MOST_MEMBERS, channel=id)

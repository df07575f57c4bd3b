"""Who can read a channel. Always asked afresh, as a channel can be opened up at any time."""

from dataclasses import dataclass

import structlog

from bot.slack.api import Json, SlackApi, SlackRefused
from bot.slack.place import Place

log = structlog.get_logger()

MOST_MEMBERS = 20_000


@dataclass(frozen=True)
class Channels:
    api: SlackApi

    async def open_to_outsiders(self, place: Place) -> bool:
        """For a place that was noted earlier: only a message event says who reads it now, and a click does not."""
        if place.audience != "company":
            return place.audience == "outside"
        try:
            return _shared_outside(await self._describe(place.channel))
        except SlackRefused as refusal:
            log.warning("audience_unknown", channel=place.channel, code=refusal.code)
            return True

    async def fault(self, id: str) -> str | None:
        """Why it is unfit for staff or approvers, who are shown tickets and requests."""
        try:
            channel = await self._describe(id)
        except SlackRefused as refusal:
            # An app that lacks `channels:read` is refused a public channel's description.
            fault = "is public" if refusal.code == "missing_scope" else "does not exist, or the bot is not in it"
        else:
            faults = {
                "is shared outside": _shared_outside(channel),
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

    async def _describe(self, id: str) -> Json:
        return dict((await self.api.call("conversations.info", channel=id))["channel"])


def _shared_outside(channel: Json) -> bool:
    return bool(channel.get("is_ext_shared") or channel.get("is_pending_ext_shared"))

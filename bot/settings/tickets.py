"""Which ticket system is used, and how it is reached."""

from typing import Literal

from bot.settings.fields import Group, Secret, WebUrl


class TicketSettings(Group):
    ticket_system: Literal["builtin"] = "builtin"

    zendesk_url: WebUrl | None = None
    zendesk_client_id: str | None = None
    zendesk_client_secret: Secret = None

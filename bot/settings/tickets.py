"""Which ticket system is used, and how it is reached."""

from typing import Literal

from bot.settings.fields import Group


class TicketSettings(Group):
    ticket_system: Literal["builtin"] = "builtin"

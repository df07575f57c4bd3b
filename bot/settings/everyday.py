"""The services behind the everyday tools."""

from bot.settings.fields import Group


class EverydaySettings(Group):
    pass

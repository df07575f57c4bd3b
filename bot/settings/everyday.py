"""The services behind the everyday tools. Each tool is off until its service has a URL."""

from pydantic import Field

from bot.settings.fields import Group, Secret, WebUrl


class EverydaySettings(Group):
    open_meteo_url: WebUrl | None = None
    open_meteo_geocoding_url: WebUrl | None = None
    open_meteo_api_key: Secret = None
    searxng_url: WebUrl | None = Field(None, repr=False)  # It may hold a password.

"""How the folder's articles are linked, and which articles are read from Confluence and Zendesk Guide."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from bot.settings.fields import CommaList, Group, Secret, WebUrl


def _each(pattern: str, expected: str) -> AfterValidator:
    def check(values: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(pattern, value, re.ASCII) for value in values):
            raise ValueError(f"must be {expected}, with commas between them")
        return values

    return AfterValidator(check)


def _before_wiki(url: str) -> str:
    """People paste the address of whichever page they have open."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{re.sub(r'/wiki(/.*)?$', '', parts.path).rstrip('/')}"


ConfluenceUrl = Annotated[WebUrl, AfterValidator(_before_wiki)]


class SourceSettings(Group):
    kb_base_url: WebUrl | None = None

    confluence_url: ConfluenceUrl | None = None
    confluence_api_url: ConfluenceUrl | None = None
    confluence_spaces: Annotated[CommaList, _each(r"~?[\w:-]+", "space keys such as IT")] = ()
    confluence_everyone: CommaList = ()
    confluence_email: str | None = None
    confluence_api_token: Secret = None
    confluence_client_id: str | None = None
    confluence_client_secret: Secret = None
    confluence_token_url: WebUrl = "https://auth.atlassian.com/oauth/token"

    guide_locales: Annotated[CommaList, _each(r"[A-Za-z]{2,3}(-[A-Za-z\d]+)*", "locales such as en-us")] = ()
    guide_segments: Annotated[CommaList, _each(r"\d+", "the numeric ids of user segments")] = ()

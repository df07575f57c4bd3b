"""The kinds of value that settings have, and what every group of settings can do."""

import json
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field
from pydantic_settings import NoDecode

from bot.errors import SetupError


def url_of(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        try:
            parts = urlsplit(url)
            _ = parts.port
        except ValueError:  # Its text quotes the URL.
            raise ValueError("has a port that is not a number, or a password that is not percent-encoded") from None
        if parts.scheme not in schemes or not (parts.hostname or parts.scheme == "unix"):
            raise ValueError(f"must be a URL starting with {' or '.join(f'{s}://' for s in schemes)}")
        return url

    return AfterValidator(check)


def _listed(value: object) -> object:
    return tuple(filter(None, map(str.strip, value.split(",")))) if isinstance(value, str) else value


def _from_home(path: str | Path) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise ValueError("starts with a home folder that is not known. Your own is ~/") from None


Secret = Annotated[str | None, Field(repr=False)]
WebUrl = Annotated[str, url_of("https", "http")]
FromHome = BeforeValidator(_from_home)
FromJson = BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)
CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_listed)]


class Group(BaseModel):
    def require(self, name: str, reason: str) -> str:
        value: str | None = getattr(self, name)
        if not value:
            raise SetupError(f"{name.upper()} is not set. {reason}")
        return value

"""Every setting, read from the environment or `.env`."""

import re
import ssl
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from dotenv.parser import parse_stream
from pydantic import (
    AfterValidator,
    Field,
    FilePath,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.errors import SetupError
from bot.settings.articles import ArticleSettings
from bot.settings.everyday import EverydaySettings
from bot.settings.fields import CommaList, FromHome, FromJson, Secret, WebUrl, url_of
from bot.settings.sources import SourceSettings
from bot.settings.tickets import TicketSettings
from tools.network import Network

DOTENV = Path(".env")
ENCODING = "utf-8-sig"  # Windows editors begin a file with a byte-order mark.


def _token(prefix: str, other_prefix: str, other_name: str) -> AfterValidator:
    def check(token: str) -> str:
        if token.startswith(other_prefix):
            raise ValueError(f"holds an {other_prefix} token, which belongs in {other_name}: are they swapped?")
        if not token.startswith(prefix):
            raise ValueError(f"must start with {prefix}")
        return token

    return AfterValidator(check)


def _channel(id: str) -> str:
    if not re.fullmatch(r"[CG][A-Z0-9]+", id):
        raise ValueError("must be a channel's id, such as C0123456789, which is at the foot of its details in Slack")
    return id


class Settings(ArticleSettings, SourceSettings, TicketSettings, EverydaySettings, BaseSettings):
    model_config = SettingsConfigDict(
        env_file=DOTENV,
        env_file_encoding=ENCODING,
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        allow_inf_nan=False,
    )

    slack_bot_token: Annotated[str, _token("xoxb-", "xapp-", "SLACK_APP_TOKEN")] | None = Field(None, repr=False)
    slack_app_token: Annotated[str, _token("xapp-", "xoxb-", "SLACK_BOT_TOKEN")] | None = Field(None, repr=False)
    slack_signing_secret: Secret = None
    slack_api_url: WebUrl = "https://slack.com/api/"
    allow_guests: bool = False
    help_contact: str | None = None
    help_channels: Annotated[CommaList, AfterValidator(lambda ids: tuple(map(_channel, ids)))] = ()
    it_channel: Annotated[str, AfterValidator(_channel)] | None = None
    staff_locale: str = "en"

    openai_api_key: Secret = None
    openai_base_url: WebUrl | None = None
    model_name: str = "gpt-6-luna"
    model_api: Literal["chat", "responses"] = "chat"
    model_params: Annotated[dict[str, Any], NoDecode, FromJson] = {}
    model_wait_seconds: PositiveFloat = 20
    read_images: bool = True

    tool_modules: CommaList = ()
    disabled_tools: CommaList = ()
    access_catalogue: Annotated[FilePath, FromHome] | None = None

    redis_url: Annotated[str, url_of("redis", "rediss", "unix")] | None = Field(None, repr=False)
    data_dir: Annotated[Path, FromHome] = Field(default_factory=lambda: platformdirs.user_data_path("deskhand"))

    host: str = "127.0.0.1"
    port: int = Field(3000, ge=0, le=65535)
    https_proxy: WebUrl | None = Field(None, repr=False)
    no_proxy: str = ""
    ssl_cert_file: Annotated[FilePath, FromHome] | None = None

    history_days: PositiveInt = 30
    audit_days: PositiveInt = 365
    history_tokens: PositiveInt = 12_000
    messages_per_minute: PositiveInt = 30
    daily_tokens_per_person: PositiveInt = 1_000_000
    daily_tokens: PositiveInt = 100_000_000
    streams_per_minute: NonNegativeInt = 20
    card_seconds: PositiveFloat = 3600
    approval_seconds: PositiveFloat = 7 * 86400
    poll_seconds: PositiveFloat = 15
    turn_seconds: PositiveFloat = 120
    tool_seconds: PositiveFloat = 15
    settle_seconds: PositiveFloat = 30
    lease_seconds: PositiveFloat = 8
    shutdown_seconds: PositiveFloat = 8

    @model_validator(mode="before")
    @classmethod
    def _blank_means_unset(cls, values: dict[str, Any]) -> dict[str, Any]:
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in values.items()}
        return {name: value for name, value in trimmed.items() if value != ""}

    @field_validator("ssl_cert_file")
    @classmethod
    def _holds_certificates(cls, path: Path | None) -> Path | None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path) if path else None
        except OSError:
            raise ValueError("must be a readable file of PEM certificates") from None
        return path

    @property
    def has_model(self) -> bool:
        return bool(self.openai_api_key or self.openai_base_url)

    def network(self) -> Network:
        return Network(self.https_proxy, self.no_proxy, self.ssl_cert_file)


def load_settings(**overrides: Any) -> Settings:
    """Faults name the setting and never quote its value, which may be a secret."""
    try:
        _refuse_broken_lines()
        return Settings(**overrides)
    except ValidationError as error:
        faults = (f"{str(e['loc'][0]).upper()}: {e['msg'].removeprefix('Value error, ')}" for e in error.errors())
        raise SetupError("\n".join(faults)) from None
    except UnicodeDecodeError:
        raise SetupError(".env is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise SetupError(f".env cannot be read: {error.strerror}.") from None


def _refuse_broken_lines() -> None:
    """python-dotenv skips them, and a skipped REDIS_URL would start an empty desk."""
    if not DOTENV.is_file():
        return
    with DOTENV.open(encoding=ENCODING) as file:
        lines = parse_stream(file)
        broken = next((line.original for line in lines if line.error or (line.key and line.value is None)), None)
    if broken:
        blank_lines = broken.string.removesuffix(broken.string.lstrip()).count("\n")
        raise SetupError(f"Line {broken.line + blank_lines} of .env is not NAME=value, or its quotes do not pair up.")

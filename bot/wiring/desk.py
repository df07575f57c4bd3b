"""The ticket system that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redis.asyncio import Redis

from bot.errors import SetupError
from bot.settings import Settings
from tools.http import ClientCredentials, Http
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Desk


@asynccontextmanager
async def open_desk(settings: Settings, redis: Redis) -> AsyncIterator[Desk]:
    yield BuiltinDesk(redis)


def zendesk_client(settings: Settings, scope: str = "read", patience: float = 60) -> Http:
    """For Support and Guide alike. Paths start with `/api/v2`. Enter it with `async with`."""
    url, id, secret = _required(settings, "Zendesk", "zendesk_url", "zendesk_client_id", "zendesk_client_secret")
    grant = ClientCredentials(f"{url.rstrip('/')}/oauth/tokens", id, secret, {"scope": scope, "expires_in": "1800"})
    return Http(url, settings.network(), grant, patience=patience)


def _required(settings: Settings, system: str, *names: str) -> list[str]:
    if missing := [name.upper() for name in names if not getattr(settings, name)]:
        raise SetupError(f"{system} needs {', '.join(missing)} to be set. See docs/ticket-systems.md.")
    return [getattr(settings, name) for name in names]

"""The places that the settings name for articles."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bot.settings import Settings
from bot.wiring.desk import zendesk_client
from tools.http import ClientCredentials, Header, Http, basic
from tools.knowledge.folder import Folder
from tools.knowledge.source import Source

PATIENCE_SECONDS = 180
"""Nobody is waiting for a sync, so one call may sit out a rate limit."""
FOR_CONFLUENCE = "Confluence needs it: see docs/articles.md."


@asynccontextmanager
async def open_sources(settings: Settings) -> AsyncIterator[list[Source]]:
    """Calls nothing yet. Raises `SetupError` for a source that is set up by half."""
    async with AsyncExitStack() as clients:
        sources: list[Source] = [Folder(settings.kb_path, settings.kb_base_url)] if settings.kb_path else []
        if settings.confluence_url or settings.confluence_spaces:
            sources.append(await _confluence(settings, clients))
        if settings.guide_locales or settings.guide_segments:
            sources.append(await _guide(settings, clients))
        yield sources


async def _confluence(settings: Settings, clients: AsyncExitStack) -> Source:
    from tools.knowledge.confluence.spaces import Confluence

    site = settings.require("confluence_url", FOR_CONFLUENCE)
    settings.require("confluence_spaces", FOR_CONFLUENCE)
    credential = _confluence_credential(settings)
    http = Http(settings.confluence_api_url or site, settings.network(), credential, patience=PATIENCE_SECONDS)
    await clients.enter_async_context(http)
    return Confluence(http, site, settings.confluence_spaces, settings.confluence_everyone)


def _confluence_credential(settings: Settings) -> Header | ClientCredentials:
    if not settings.confluence_client_id:
        token = settings.require("confluence_api_token", f"Without CONFLUENCE_CLIENT_ID, {FOR_CONFLUENCE}")
        return basic(settings.require("confluence_email", FOR_CONFLUENCE), token)
    settings.require("confluence_api_url", "OAuth works only through Atlassian's gateway: see docs/articles.md.")
    secret = settings.require("confluence_client_secret", FOR_CONFLUENCE)
    return ClientCredentials(settings.confluence_token_url, settings.confluence_client_id, secret)


async def _guide(settings: Settings, clients: AsyncExitStack) -> Source:
    from tools.knowledge.guide import Guide

    settings.require("guide_locales", "Zendesk Guide needs it: see docs/articles.md.")
    http = await clients.enter_async_context(zendesk_client(settings, patience=PATIENCE_SECONDS))
    return Guide(http, settings.guide_locales, [int(id) for id in settings.guide_segments])

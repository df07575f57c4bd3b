"""The places that the settings name for articles."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.settings import Settings
from tools.knowledge.folder import Folder
from tools.knowledge.source import Source


@asynccontextmanager
async def open_sources(settings: Settings) -> AsyncIterator[list[Source]]:
    yield [Folder(settings.kb_path)] if settings.kb_path else []

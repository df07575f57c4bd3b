"""The embedding model that the settings name."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.settings import Settings
from tools.http import Http, bearer
from tools.knowledge.embeddings.embedder import Embedder
from tools.knowledge.embeddings.endpoint import EndpointModel
from tools.knowledge.embeddings.hub import folder_of
from tools.knowledge.embeddings.local import LocalModel, background_thread

PATIENCE_SECONDS = 25


@asynccontextmanager
async def open_embedder(settings: Settings, *, give_way: bool = False) -> AsyncIterator[Embedder]:
    """Waits for any download, and may be cancelled during it. Raises `EmbeddingError`.

    With `give_way`, articles are embedded at a low priority, so that turns come first.
    """
    if url := settings.embedding_base_url:
        same_server = url.rstrip("/") == (settings.openai_base_url or "https://api.openai.com/v1").rstrip("/")
        key = settings.embedding_api_key or (same_server and settings.openai_api_key) or "none"
        async with Http(url, settings.network(), bearer(key), patience=PATIENCE_SECONDS) as http:
            yield EndpointModel(http, settings.embedding_model)
    else:
        folder = await folder_of(settings.embedding_model, settings.network())
        background = background_thread(give_way)
        try:
            yield await asyncio.to_thread(LocalModel, folder, background)
        finally:
            background.shutdown(wait=False, cancel_futures=True)

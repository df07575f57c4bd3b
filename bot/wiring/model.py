"""The model that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.agent.chat import ChatModel
from bot.agent.endpoint import Endpoint
from bot.agent.model import Model
from bot.settings import Settings


@asynccontextmanager
async def open_model(settings: Settings) -> AsyncIterator[Model]:
    async with Endpoint(settings.openai_base_url, settings.openai_api_key, settings.network()) as endpoint:
        yield ChatModel(endpoint, settings.model_name, settings.model_params)

"""The model that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.agent.chat import ChatModel
from bot.agent.endpoint import Endpoint
from bot.agent.model import Model
from bot.agent.providers import needs_responses
from bot.agent.responses import ResponsesModel
from bot.errors import SetupError
from bot.settings import Settings


@asynccontextmanager
async def open_model(settings: Settings) -> AsyncIterator[Model]:
    name = settings.model_name
    if settings.model_api == "chat" and needs_responses(name):
        raise SetupError(f"{name} takes tools only on the Responses API. Set MODEL_API=responses.")
    client = ResponsesModel if settings.model_api == "responses" else ChatModel
    url, key = settings.openai_base_url, settings.openai_api_key
    async with Endpoint(url, key, settings.network(), settings.model_wait_seconds) as endpoint:
        yield client(endpoint, name, settings.model_params)

"""Vectors from an OpenAI-compatible `/embeddings` endpoint."""

import asyncio
import time
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from tools.http import Http, HttpError
from tools.knowledge.embeddings.embedder import EmbeddingError, Floats, unit

QUESTION_SECONDS = 2
REST_SECONDS = 30
"""After a question has failed, so that an outage does not delay every answer."""


class EndpointModel:
    def __init__(self, http: Http, model: str) -> None:
        self.identity = f"{model} at {http.base_url}"
        self._http = http
        self._model = model
        self._resting_until = 0.0

    async def questions(self, texts: Sequence[str]) -> Floats:
        if time.monotonic() < self._resting_until:
            raise EmbeddingError("it failed a moment ago")
        try:
            return await asyncio.wait_for(self.passages(texts), QUESTION_SECONDS)
        except (EmbeddingError, TimeoutError) as error:
            self._resting_until = time.monotonic() + REST_SECONDS
            raise EmbeddingError(str(error) or "it did not answer in time") from error

    async def passages(self, texts: Sequence[str]) -> Floats:
        try:
            reply = await self._http.read("/embeddings", body={"model": self._model, "input": list(texts)})
            # Some servers leave `index` out of the first item, or of all.
            items = sorted(({"index": 0, **item} for item in reply.body["data"]), key=itemgetter("index"))
            rows = np.array([item["embedding"] for item in items], np.float32)
        except HttpError as error:
            raise EmbeddingError(str(error)) from error
        except (LookupError, TypeError, ValueError) as error:
            raise EmbeddingError("its reply holds no vectors") from error
        if rows.ndim != 2 or len(rows) != len(texts) or not rows.size:
            raise EmbeddingError("it does not give one vector for each text")
        return unit(rows)

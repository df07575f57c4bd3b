"""The seam between search and whatever turns text into vectors."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """Differs whenever the vectors would."""

    async def questions(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each short text, with someone waiting. Raises `EmbeddingError`."""

    async def passages(self, texts: Sequence[str]) -> Floats:
        """The same for parts of articles, in the background."""


class EmbeddingError(Exception):
    """Why vectors cannot be had, in words for the operator, with no secret or content in them."""


def unit(rows: Floats) -> Floats:
    if not np.isfinite(rows).all():
        raise EmbeddingError("it gives vectors that are not numbers")
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return scaled

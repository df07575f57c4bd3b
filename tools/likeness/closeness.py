"""How close texts are in meaning, from vectors that are computed once and kept for a while."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from tools.knowledge.embeddings.calibration import SENTENCES, Calibration, calibrate
from tools.knowledge.embeddings.embedder import Floats
from tools.knowledge.language import is_latin
from tools.knowledge.library import Knowledge
from tools.likeness.gist import SIZE

KEPT = 2000
BATCH = 16
"""An endpoint has only a moment to answer each call."""


@dataclass(frozen=True)
class Closeness:
    vectors: Floats
    calibration: Calibration

    def to(self, at: int) -> Floats:
        """Of every text to this one, from 0 to 1. NaN where either is in a script that the model cannot read."""
        return self.calibration.closeness(np.vecdot(self.vectors, self.vectors[at]))


class RecentVectors:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._kept: LRUCache[str, Floats] = LRUCache(KEPT)
        self._calibration: Calibration | None = None

    async def closeness(self, texts: Sequence[str]) -> Closeness | None:
        """None while there is no model, or it fails."""
        if not self._calibration:
            if (trial := await self._knowledge.vectors(SENTENCES)) is None:
                return None
            self._calibration = calibrate(trial)
        texts = [text[:SIZE] for text in texts]
        found = {text: self._kept[text] for text in texts if text in self._kept}
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        for start in range(0, len(missing), BATCH):
            batch = missing[start : start + BATCH]
            if (vectors := await self._knowledge.vectors(batch)) is None:
                return None
            for text, vector in zip(batch, vectors, strict=True):
                # To an English model, any two Chinese texts are much the same.
                readable = self._calibration.multilingual or is_latin(text)
                found[text] = self._kept[text] = vector.copy() if readable else np.full_like(vector, np.nan)
        return Closeness(np.array([found[text] for text in texts]), self._calibration)

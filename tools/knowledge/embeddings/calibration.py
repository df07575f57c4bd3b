"""Learns a model's habits by trying it on a few sentences, so that no list of models has to be kept."""

from dataclasses import dataclass

import numpy as np

from tools.knowledge.embeddings.embedder import Floats

TRANSLATIONS = {
    "The printer has run out of paper.": "打印机没纸了。",
    "I forgot my password.": "我忘记了密码。",
    "When is the salary paid?": "工资什么时候发？",
    "The train was delayed by snow.": "火车因为下雪晚点了。",
    "Which restaurant serves the best soup?": "哪家餐厅的汤最好喝？",
    "She plays the violin in an orchestra.": "她在乐团里拉小提琴。",
    "The contract must be signed by a lawyer.": "合同必须由律师签字。",
    "Cats sleep for most of the day.": "猫一天大部分时间都在睡觉。",
}
SENTENCES = (*TRANSLATIONS, *TRANSLATIONS.values())


@dataclass(frozen=True)
class Calibration:
    unrelated: float
    """The cosine of two texts with nothing in common: near 0 for some models, and 0.7 for others."""
    multilingual: bool

    def closeness(self, cosines: Floats) -> Floats:
        """From 0, unrelated, to 1, the same, whatever the model."""
        scaled: Floats = np.maximum(cosines - self.unrelated, 0) / max(1 - self.unrelated, 1e-3)
        return scaled


def calibrate(vectors: Floats) -> Calibration:
    """From the vectors of `SENTENCES`."""
    english, chinese = np.split(vectors, 2)
    among_english = np.vecdot(english[:, None], english)[np.triu_indices(len(english), 1)]
    paired = np.vecdot(chinese[:, None], english).argmax(axis=1) == np.arange(len(english))
    return Calibration(float(among_english.mean()), multilingual=bool(paired.sum() >= len(paired) - 1))

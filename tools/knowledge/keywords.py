"""Scores texts against a question by the words they share (BM25)."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, count

import bm25s
import numpy as np
from bm25s.stopwords import STOPWORDS_EN_PLUS
from numpy.typing import NDArray
from Stemmer import Stemmer

UNSPACED = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""Chinese characters and Japanese kana, which are written with no spaces between words."""
STOP_WORDS = frozenset(STOPWORDS_EN_PLUS)


class KeywordIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        analyser = _Analyser()
        ids: defaultdict[str, int] = defaultdict(count().__next__)

        @cache  # Nearly every word has been seen before, so this saves most of the work.
        def term_ids(word: str) -> list[int]:
            return [ids[term] for term in analyser.terms(word)]

        corpus = [list(chain.from_iterable(map(term_ids, text.split()))) for text in texts]
        self._size = len(corpus)
        self._ids = dict(ids)
        self._bm25 = bm25s.BM25()
        if ids:
            self._bm25.index((corpus, self._ids), create_empty_token=False, show_progress=False)

    def scores(self, asked: Sequence[str]) -> NDArray[np.float32]:
        """One score per text, in their order. A text that has none of the terms scores 0."""
        known = [self._ids[term] for term in asked if term in self._ids]
        return self._bm25.get_scores_from_ids(known) if known else np.zeros(self._size, np.float32)

    def strength(self, score: float, asked: Sequence[str]) -> float:
        """A score made comparable between questions and collections of any size.

        A question of one rare word, found once, has about 0.4. More words must match more, but not in proportion.
        """
        rarest = math.log((self._size + 1) / 1.5)  # BM25's weight for a term that is in one text.
        return score / rarest / math.sqrt(len(asked) or 1)


def terms(text: str) -> list[str]:
    """Each search term of a question, once: a pasted log says the same thing many times."""
    return list(dict.fromkeys(_Analyser().terms(text)))


class _Analyser:
    """Turns text into search terms. A stemmer has state, so threads must not share one."""

    def __init__(self) -> None:
        self._stemmer = Stemmer("english", 0)
        self._runs = re.compile(f"[{UNSPACED}]+")
        self._words = re.compile(r"[^\W_]+")
        self._hyphenated = re.compile(r"\b\w+(?:-\w+)+")

    def terms(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFKC", text).casefold()
        pairs = [run[at : at + 2] for run in self._runs.findall(text) for at in range(len(run) - 1 or 1)]
        text = self._runs.sub(" ", text)
        words = [word for word in self._words.findall(text) if word not in STOP_WORDS]
        joined = [word.replace("-", "") for word in self._hyphenated.findall(text)]  # "wifi" finds "Wi-Fi".
        return [*pairs, *self._stemmer.stemWords(words + joined)]

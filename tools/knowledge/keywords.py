"""Scores texts against a question by the words they share (BM25)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import chain, count

import bm25s
import numpy as np
from bm25s.stopwords import STOPWORDS_EN_PLUS
from numpy.typing import NDArray
from Stemmer import Stemmer

UNSPACED = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""Chinese characters and Japanese kana, which are written with no spaces between words."""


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

    def scores(self, query: str) -> NDArray[np.float32]:
        """One score per text, in their order. A text that shares nothing with the query scores 0."""
        known = [self._ids[term] for term in _Analyser().terms(query) if term in self._ids]
        return self._bm25.get_scores_from_ids(known) if known else np.zeros(self._size, np.float32)


class _Analyser:
    """Turns text into search terms. A stemmer has state, so threads must not share one."""

    def __init__(self) -> None:
        self._stemmer = Stemmer("english", 0)
        self._stop_words = frozenset(STOPWORDS_EN_PLUS)
        self._runs = re.compile(f"[{UNSPACED}]+")
        self._words = re.compile(r"[^\W_]+")
        self._hyphenated = re.compile(r"\b\w+(?:-\w+)+")

    def terms(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFKC", text).casefold()
        pairs = [run[at : at + 2] for run in self._runs.findall(text) for at in range(len(run) - 1 or 1)]
        text = self._runs.sub(" ", text)
        words = [word for word in self._words.findall(text) if word not in self._stop_words]
        joined = [word.replace("-", "") for word in self._hyphenated.findall(text)]  # "wifi" finds "Wi-Fi".
        return [*pairs, *self._stemmer.stemWords(words + joined)]

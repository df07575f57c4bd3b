"""Rough judgements of what language a text is in, and of whether it is only small talk."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

from bm25s.stopwords import STOPWORDS_EN_PLUS

from tools.knowledge.keywords import UNSPACED

SAMPLE_SIZE = 1000
SMALL_TALK_SIZE = 160


def is_latin(text: str) -> bool:
    """Chinese with product names in it is still Chinese, and its characters say more than letters do."""
    sample = text[:SAMPLE_SIZE]
    return sample.isascii() or 5 * len(re.findall(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]", sample)) <= sum(
        map(str.isalpha, sample)
    )


def is_english(text: str) -> bool:
    """English prose is about two fifths stop words. Short ones, such as "a" and "do", are in every language."""
    words = re.findall(r"[^\W\d_]+", text[:SAMPLE_SIZE].lower())
    telling = sum(len(word) > 2 and word in STOPWORDS_EN_PLUS for word in words)
    return is_latin(text) and (len(words) < 30 or telling >= len(words) / 40)


def is_small_talk(text: str) -> bool:
    """Whether it holds nothing but greetings, thanks and the like."""
    if len(text) > SMALL_TALK_SIZE:
        return False
    return not re.search(r"[^\W_]", _small_talk().sub(" ", unicodedata.normalize("NFKC", text).casefold()))


@cache
def _small_talk() -> re.Pattern[str]:
    lines = files(__package__).joinpath("small_talk.txt").read_text("utf-8").splitlines()
    listed = [phrase.strip() for line in lines if not line.startswith("#") for phrase in line.split(",")]
    phrases = sorted(filter(None, [*listed, *STOPWORDS_EN_PLUS]), key=len, reverse=True)
    unspaced = [phrase for phrase in phrases if re.match(f"[{UNSPACED}]", phrase)]
    spaced = [phrase for phrase in phrases if phrase not in unspaced]
    emoji = r":[a-z0-9_+-]+:"  # As Slack writes them.
    return re.compile(rf"{emoji}|(?<![a-z0-9])(?:{'|'.join(spaced)})(?![a-z0-9])|{'|'.join(unspaced)}")

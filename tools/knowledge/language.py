"""Rough judgements of what language a text is in, and of whether it is only small talk."""

import re
import tomllib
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
    """Whether it names nothing to search for. That holds for "that did not help" too, which is no pleasantry."""
    return _is_made_of(text, "pleasantries", "padding", "others", "stop words")


def is_pleasantry(text: str) -> bool:
    """Whether it only greets, thanks or assents."""
    return _is_made_of(text, "pleasantries", "padding") and not _is_made_of(text, "padding")


def _is_made_of(text: str, *lists: str) -> bool:
    if len(text) > SMALL_TALK_SIZE:
        return False
    plain = unicodedata.normalize("NFKC", text).replace("’", "'").casefold()
    return not re.search(r"[^\W_]", _any_phrase(lists).sub(" ", plain))


@cache
def _any_phrase(lists: tuple[str, ...]) -> re.Pattern[str]:
    known = tomllib.loads(files(__package__).joinpath("small_talk.toml").read_text("utf-8"))
    known["stop words"] = ", ".join(STOPWORDS_EN_PLUS)
    listed = (phrase for name in lists for line in known[name].splitlines() for phrase in line.split(", "))
    phrases = sorted(listed, key=len, reverse=True)
    unspaced = [phrase for phrase in phrases if re.match(f"[{UNSPACED}]", phrase)]
    spaced = [phrase for phrase in phrases if phrase not in unspaced]
    emoji = r":[a-z0-9_+-]+:"  # As Slack writes them.
    return re.compile(rf"{emoji}|(?<![a-z0-9])(?:{'|'.join(spaced)})(?![a-z0-9])|{'|'.join(unspaced)}")

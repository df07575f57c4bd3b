"""Reads a message for what it is about, and for whether it reports trouble or asks for something."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from tools.knowledge.keywords import UNSPACED, terms

SIZE = 500
"""The point of a message is in its opening, and a pasted log would drown it."""
NOT_PROSE = r"<[@#!][^>]*>|[\w.+-]+@[\w.-]+|:[a-z_+-]+:"
"""Mentions, addresses and emoji, as Slack writes them."""


@dataclass(frozen=True)
class Gist:
    services: frozenset[str]
    belongings: frozenset[str]
    symptoms: frozenset[str]
    others: frozenset[str]
    """The search terms of whatever the vocabulary does not know."""
    unknown: frozenset[str]
    """The same as they are written, as a stemmer would garble a slip of the fingers further."""
    trouble: bool
    request: bool
    reassures: bool

    @property
    def things(self) -> frozenset[str]:
        return self.services | self.belongings


@dataclass(frozen=True)
class Phrase:
    kind: str
    """Its list in `vocabulary.toml`."""
    meaning: str
    written: str


def gist(text: str) -> Gist:
    phrases, rest = parse(text)
    kinds = {phrase.kind for phrase in phrases}

    def meanings(*wanted: str) -> frozenset[str]:
        return frozenset(phrase.meaning for phrase in phrases if phrase.kind in wanted)

    trouble = "trouble" in kinds
    return Gist(
        services=meanings("services", "products"),
        belongings=meanings("belongings"),
        symptoms=meanings("symptoms"),
        others=frozenset(term for term in terms(rest) if len(term) > 1),
        unknown=frozenset(filter(terms, re.findall("[a-z]{3,}", rest))),
        trouble=trouble,
        request="request" in kinds and not trouble,
        reassures="reassurance" in kinds,
    )


def parse(text: str) -> tuple[list[Phrase], str]:
    """The phrases that the vocabulary knows, and the text without them."""
    pattern, known = _vocabulary()
    text = prose(text).casefold()
    phrases = [Phrase(*known[found[1] or found[2]], found[0]) for found in pattern.finditer(text)]
    return phrases, pattern.sub(" ", text)


def spellings(meanings: frozenset[str]) -> set[str]:
    return {phrase for phrase, (_, meaning) in _vocabulary()[1].items() if meaning in meanings}


def signs(services: frozenset[str]) -> list[str]:
    """The search terms that hint at these."""
    return terms(" ".join(_lists()["signs"].get(service, "") for service in services))


def prose(text: str) -> str:
    return re.sub(NOT_PROSE, " ", unicodedata.normalize("NFKC", text[:SIZE]).replace("’", "'"))


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


@cache
def _vocabulary() -> tuple[re.Pattern[str], dict[str, tuple[str, str]]]:
    known: dict[str, tuple[str, str]] = {}
    for kind, lines in _lists().items():
        for line in lines.splitlines() if kind != "signs" else ():
            phrases = line.split(", ")
            known |= {phrase: (kind, phrase if kind == "products" else phrases[0]) for phrase in phrases}
    longest_first = sorted(known, key=len, reverse=True)
    spaced = "|".join(re.escape(phrase) for phrase in longest_first if phrase.isascii())
    unspaced = "|".join(phrase for phrase in longest_first if not phrase.isascii())
    letter = rf"[^\W{UNSPACED}]"  # There is no \b inside "vpn连不上".
    return re.compile(rf"(?<!{letter})({spaced})(?:e?s|ed|ing)?(?!{letter})|({unspaced})"), known

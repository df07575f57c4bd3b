"""What people read, in the language of their Slack locale."""

import re
import tomllib
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

from bot.errors import SetupError
from tools.knowledge.language import is_pleasantry

TYPED_CHARACTERS = 200
OPEN_ENDED = {"comment", "access"}
"""Commands whose last argument is the rest of the message, exactly as it was typed."""
_NO_FORMATTING = str.maketrans("", "", "*`")  # A pasted id or command keeps its bold or its backticks.


@dataclass(frozen=True)
class Typed:
    name: str
    captured: tuple[str, ...]


@dataclass(frozen=True)
class Words:
    phrases: Mapping[str, str]
    contact: str

    def __call__(self, phrase: str, /, **values: object) -> str:
        return self.phrases[phrase].format_map({"contact": self.contact, **values})

    def get(self, phrase: str, /, **values: object) -> str | None:
        return self(phrase, **values) if phrase in self.phrases else None


class Languages:
    def __init__(self, help_contact: str | None) -> None:
        self._help_contact = help_contact
        self._files = {
            file.name.removesuffix(".toml"): {
                f"{group}.{name}": text
                for group, phrases in tomllib.loads(file.read_text(encoding="utf-8")).items()
                for name, text in phrases.items()
            }
            for file in files(__package__).joinpath("locales").iterdir()
            if file.name.endswith(".toml")
        }
        self._typed = [
            (name.removeprefix("typed."), re.compile(phrases[name], re.IGNORECASE | re.DOTALL))
            for name in self._files["en"]
            for phrases in self._files.values()
            if name.startswith("typed.") and name in phrases
        ]

    def typed(self, text: str) -> Typed:
        """What a message is, in any of the languages. Only its start is examined, so that no pattern can be slow."""
        start = text.strip()[:TYPED_CHARACTERS]
        whole = start.translate(_NO_FORMATTING).rstrip(".!?。！？ ")
        for name, pattern in self._typed:
            if name in OPEN_ENDED and (match := pattern.match(start)):
                return Typed(name, (*match.groups(), text.strip()[match.end() :]))
            if name not in OPEN_ENDED and len(start) < TYPED_CHARACTERS and (match := pattern.fullmatch(whole)):
                return Typed(name, match.groups())
        return Typed("small_talk" if is_pleasantry(text) else "", ())

    def for_staff(self, locale: str) -> Words:
        if locale not in self._files and locale.partition("-")[0] not in self._files:
            raise SetupError(f"STAFF_LOCALE must be one of {', '.join(sorted(self._files))}.")
        return self.words(locale)

    def words(self, locale: str) -> Words:
        phrases = ChainMap(*(self._files.get(name, {}) for name in (locale, locale.partition("-")[0], "en")))
        return Words(phrases, self._help_contact or phrases["failure.contact"])

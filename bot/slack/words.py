"""What people read, in the language of their Slack locale."""

import re
import tomllib
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files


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

    def typed(self, text: str) -> tuple[str, tuple[str, ...]] | None:
        """The command that a short message is, in any of the languages, and what it captured."""
        plain = text.strip().rstrip(".!?。！？ ")
        found = ((name, pattern.fullmatch(plain)) for name, pattern in self._typed)
        return next(((name, match.groups()) for name, match in found if match), None)

    def words(self, locale: str) -> Words:
        phrases = ChainMap(*(self._files.get(name, {}) for name in (locale, locale.partition("-")[0], "en")))
        return Words(phrases, self._help_contact or phrases["failure.contact"])

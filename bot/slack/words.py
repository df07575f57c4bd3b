"""What people read, in the language of their Slack locale."""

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

    def words(self, locale: str) -> Words:
        phrases = ChainMap(*(self._files.get(name, {}) for name in (locale, locale.partition("-")[0], "en")))
        return Words(phrases, self._help_contact or phrases["failure.contact"])

"""Ticket ids as people type them: `it-1001`, `IT 1001`, `#1001`."""

import re
import unicodedata


class Numbering:
    """`prefix` is what stands before the number in the system's own ids: "IT-", "INC", or nothing."""

    def __init__(self, prefix: str, width: int = 0) -> None:
        self._prefix = prefix
        self._width = width
        word = re.escape(prefix.rstrip("-"))
        self._typed = re.compile(rf"(?:ticket|工单)?\s*#?\s*(?:{word})?[\s_\-‐-―]*([0-9]{{1,12}})", re.IGNORECASE)
        # In prose "it 1001" is English and "#2" is a list item, so those need capitals or three digits.
        coded = rf"(?<![A-Za-z0-9])(?:(?i:{word})[\-‐-―]?|{word} (?=[0-9]{{3}}))|" if word else ""
        self._named = re.compile(
            rf"(?:{coded}(?:(?<![A-Za-z0-9&/])#|(?i:\bticket(?: number| no\.| id)?:? |工单(?:编?号)?[是为:]? ?))"
            rf"(?=[0-9]{{3}}))([0-9]{{1,12}})(?![A-Za-z0-9])"
        )

    def parse(self, typed: str) -> str | None:
        match = self._typed.fullmatch(unicodedata.normalize("NFKC", typed).strip())
        return self.id(match[1]) if match else None

    def named_in(self, text: str) -> list[str]:
        """The ids that a text presents as tickets."""
        return self._ids(self._named, text)

    def possible_in(self, text: str) -> list[str]:
        """Every number in a person's text, as an id: "what about 1001?" supplies one too."""
        return self._ids(re.compile(r"(?<![0-9])[0-9]{1,12}(?![0-9])"), text)

    def id(self, number: str | int) -> str:
        return f"{self._prefix}{int(number):0{self._width}}"

    def _ids(self, pattern: re.Pattern[str], text: str) -> list[str]:
        return list(dict.fromkeys(map(self.id, pattern.findall(unicodedata.normalize("NFKC", text)))))

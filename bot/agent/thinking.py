"""Hides the `<think>` block with which some self-hosted models open their text."""

_OPEN, _CLOSE = "<think>", "</think>"


class ThinkFilter:
    """Takes text in pieces, split anywhere, and gives back what may be shown, without leading whitespace."""

    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._answering = False

    def feed(self, text: str) -> str:
        if self._answering:
            return text
        self._held += text
        if self._thinking:
            _, closed, rest = self._held.partition(_CLOSE)
            if not closed:
                self._held = self._held[-len(_CLOSE) :]
                return ""
            self._held, self._thinking = rest, False
        start = self._held.lstrip()
        if start.startswith(_OPEN):
            self._held, self._thinking = "", True
            return self.feed(start.removeprefix(_OPEN))
        if _OPEN.startswith(start):
            return ""
        self._held, self._answering = "", True
        return start

    def close(self) -> str:
        """Text that was held because it might have become `<think>`, and did not."""
        return "" if self._thinking else self._held.lstrip()

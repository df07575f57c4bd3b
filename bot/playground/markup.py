"""Slack's text markup: how it is encoded, and which parts of it ping people or get fetched."""

import re
from collections.abc import Mapping

_TOKEN = r"<(?:!(?:channel|here|everyone|group|subteam\^[^>|]+)|@[UW]\w+)(?:\|[^>]*)?>"
_BARE_BROADCAST = r"(?<!\w)@(?:here|channel|everyone)\b"
# ASCII word rules, so that a broadcast set between Chinese characters still counts.
_TOKENS = re.compile(_TOKEN, re.ASCII)
_TOKENS_OR_BARE = re.compile(f"{_TOKEN}|{_BARE_BROADCAST}", re.ASCII)
_URL_ENDS = r"\s<>|，。；：！？、（）"
_URL = re.compile(rf"https?://[^{_URL_ENDS}]*[^{_URL_ENDS}.,;:!?)\]*_`]")
_TYPED = re.compile(rf"(?P<url>{_URL.pattern})|(?<!\w)[@#][\w.-]*\w|[&<>]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def pings_in(text: str, *, bare: bool, after: int = 0) -> list[str]:
    """The tokens that notify someone. `after` skips those that were already whole at that length."""
    pattern = _TOKENS_OR_BARE if bare else _TOKENS
    return [match[0] for match in pattern.finditer(text) if match.end() > after]


def urls_in(text: str) -> list[str]:
    return _URL.findall(text)


def encode(typed: str, ids: Mapping[str, str]) -> str:
    """What Slack sends for what a person typed. `ids` maps `@name` and `#channel` to their ids."""

    folded = {name.casefold(): id for name, id in ids.items()}

    def replace(match: re.Match[str]) -> str:
        found = match[0]
        if match["url"]:
            return f"<{found.replace('&', '&amp;')}>"
        if not (id := folded.get(found.casefold())):
            return _ENTITIES.get(found, found)
        return f"<@{id}>" if found[0] == "@" else f"<#{id}|{found[1:]}>"

    return _TYPED.sub(replace, typed)


def display_markdown(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">")


def display_mrkdwn(text: str) -> str:
    return display_markdown(text).replace("&amp;", "&")

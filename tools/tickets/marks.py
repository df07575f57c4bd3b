"""How a key and an employee's name travel inside a comment, and how typed text is kept from acting as syntax."""

import re
from datetime import datetime

from tools.tickets.desk import Author, Comment

BREAK = "\N{ZERO WIDTH SPACE}"

_MARK = re.compile(r"\s*Deskhand reference: ([\w.-]+)")
# Both ends must fit, so that a reply which quotes such a comment is not taken for one.
_RELAYED = re.compile(r"\s*Sent from Slack by ([^\n]*):\r?\n(.*)\nDeskhand reference: [\w.-]+\s*", re.DOTALL)


def defused(text: str, syntax: str) -> str:
    """Puts an invisible break after the first character of each match of `syntax`. It still reads the same."""
    return re.sub(rf"(?={syntax})(.)", rf"\1{BREAK}", text, flags=re.IGNORECASE | re.MULTILINE)


def marked(text: str, key: str) -> str:
    return f"{defused(text, 'Deskhand reference')}\n\nDeskhand reference: {key}"


def relayed(author: Author, text: str, key: str) -> str:
    """For systems that show every comment as the service account's."""
    return marked(f"Sent from Slack by {' '.join(author.caller.name.split())}:\n{text}", key)


def keys_in(text: str) -> list[str]:
    return _MARK.findall(text)


def plain(text: str) -> str:
    return _MARK.sub("", text).replace(BREAK, "").strip()


def read_comment(id: str, author: str | None, text: str, at: datetime | str, *, own: bool) -> Comment:
    """A comment as people should read it. One that Deskhand relayed is the employee's again."""
    if match := _RELAYED.fullmatch(text):
        author, text, own = plain(match[1]), match[2], True
    return Comment(id=id, author=author, text=plain(text), at=at, own=own)

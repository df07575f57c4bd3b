"""Articles from the Markdown and text files under a folder."""

import asyncio
import os
import re
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

import yaml

from tools.findings import Finding
from tools.knowledge.markdown import opening_heading
from tools.knowledge.source import Article, Skipped

MAX_MEGABYTES = 2
TEXT_SUFFIXES = (".md", ".markdown", ".txt")
OTHER_DOCUMENT_SUFFIXES = (".doc", ".docx", ".htm", ".html", ".odt", ".pdf", ".rtf")
DRAFT_FOLDERS = ("drafts", "_drafts")
FRONT_MATTER = r"(?sm)---[ \t]*\n(.*?)^---[ \t]*$"
NOT_UTF8 = "it is not UTF-8 text; save it as UTF-8"


class Unusable(Exception):
    """Why a file cannot be an article."""


class Folder:
    remote = False

    def __init__(self, path: Path) -> None:
        self.name = f"folder {_printable(path.absolute())}"
        self._path = path

    async def check(self) -> list[Finding]:
        if await asyncio.to_thread(os.access, self._path, os.R_OK | os.X_OK):
            return [Finding("ok", f"The {self.name} can be read.")]
        return [Finding("fault", f"The {self.name} cannot be read.", "Check KB_PATH and the folder's permissions.")]

    async def read(self) -> list[Article | Skipped]:
        return await asyncio.to_thread(lambda: sorted(_walk(_real(self._path)), key=attrgetter("source")))


def _walk(root: Path) -> Iterator[Article | Skipped]:
    waiting = deque([root])
    seen = set()
    while waiting:
        path = waiting.popleft()
        if (real := _real(path)) in seen:
            continue
        seen.add(real)
        name = _printable(root if path == root else path.relative_to(root))
        try:
            if not real.is_relative_to(root):
                raise Unusable("it is a link that leads out of the folder")
            if path == root or path.is_dir():
                for child in filter(_is_on_show, sorted(path.iterdir())):
                    # Links go last, so that a file with two names is known by its real one.
                    (waiting.append if child.is_symlink() else waiting.appendleft)(child)
            elif article := _read_article(path, name):
                yield article
        except OSError as error:
            yield Skipped(name, f"it cannot be read: {error.strerror}")
        except Unusable as error:
            yield Skipped(name, str(error))


def _printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")  # Stray bytes in a name would break JSON.


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links.


def _is_on_show(path: Path) -> bool:
    return not path.name.startswith(".") and path.name.lower() not in DRAFT_FOLDERS


def _read_article(path: Path, name: str) -> Article | None:
    """None for what was never meant as an article: a picture, say, or a draft."""
    if path.suffix.lower() in OTHER_DOCUMENT_SUFFIXES:
        raise Unusable("only Markdown and text files are read")
    if path.suffix.lower() not in TEXT_SUFFIXES:
        return None
    fields, text = _split_front_matter(_read_text(path))
    if _is_draft(fields):
        return None
    if not text.strip():
        raise Unusable("it has no text")
    title = fields.get("title") or opening_heading(text) or Path(name).stem
    url = fields.get("url", "")
    return Article(title, url if url.startswith(("https://", "http://")) else name, text.strip("\n"))


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
        raise Unusable(f"it is larger than {MAX_MEGABYTES} MB")
    if not path.is_file():  # Reading a pipe would wait for ever.
        raise Unusable("it is not an ordinary file")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Unusable(NOT_UTF8) from None
    if "\0" in text:  # English in UTF-16 with no byte-order mark happens to be valid UTF-8.
        raise Unusable(NOT_UTF8)
    return text


def _split_front_matter(text: str) -> tuple[dict[str, str], str]:
    if not (match := re.match(FRONT_MATTER, text)):
        return {}, text
    try:
        # The base loader keeps every value as written: the title `1.10` does not become the number 1.1.
        fields = yaml.load(match[1], yaml.CBaseLoader) or {}
    except yaml.YAMLError:
        raise Unusable("its front matter is not valid YAML") from None  # It may have said `draft`.
    if not isinstance(fields, dict):  # Prose between two rules.
        return {}, text
    plain = {key.lower(): value.strip() for key, value in fields.items() if isinstance(value, str)}
    return plain, text[match.end() :]


def _is_draft(fields: dict[str, str]) -> bool:
    return (
        fields.get("draft", "").lower() in ("true", "yes")
        or fields.get("published", "").lower() in ("false", "no")
        or fields.get("status", "").lower() == "draft"
    )

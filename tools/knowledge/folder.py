"""Articles from the documents under a folder, each parsed again only when it changes."""

import asyncio
import hashlib
import os
import stat
import threading
import time
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from tools.findings import Finding
from tools.knowledge.formats.document import Unusable
from tools.knowledge.formats.kinds import KINDS, Kind, kind_of
from tools.knowledge.listing import File, files_under, printable, unreadable
from tools.knowledge.markdown import has_body, opening_heading
from tools.knowledge.source import Article, Skipped, SourceError

PAGE = "{page}"
CLOCK_TICK_SECONDS = 2
"""The coarsest that file systems keep. Within one tick, a second edit leaves a file's times as they were."""


@dataclass(frozen=True)
class Parsed:
    stamp: tuple[int, ...] | None
    digest: bytes
    outcome: Article | Skipped | None


class Folder:
    remote = False

    def __init__(self, path: Path, base_url: str | None = None) -> None:
        self.name = f"folder {printable(path.absolute())}" + (f" at {base_url}" if base_url else "")
        self._path = path
        self._base_url = base_url
        self._parsed: dict[str, Parsed] = {}
        self._last_identity: tuple[int, int] | None = None

    async def read(self) -> list[Article | Skipped]:
        given_up = threading.Event()
        try:
            return await asyncio.to_thread(self._read_all, given_up)
        except OSError as error:
            raise SourceError(self._cannot_list(error)) from error
        finally:
            given_up.set()  # A thread cannot be cancelled, and would hold up shutdown.

    async def check(self) -> list[Finding]:
        try:
            listed = await asyncio.to_thread(lambda: list(files_under(self._path)))
        except OSError as error:
            return [Finding("fault", self._cannot_list(error), "Check KB_PATH and the folder's permissions.")]
        count = sum(isinstance(file, File) and _suffix(file).lower() in KINDS for file in listed)
        if not count:
            return [Finding("warning", f"The {self.name} has no documents.", f"Add files ending {', '.join(KINDS)}.")]
        return [Finding("ok", f"The {self.name} has {count:,} document{'s' * (count > 1)}.")]

    def _cannot_list(self, error: OSError) -> str:
        return f"The {self.name} cannot be listed: {error.strerror}."

    def _read_all(self, given_up: threading.Event) -> list[Article | Skipped]:
        identity = self._identity()
        listed = list(files_under(self._path))
        if not listed and self._last_identity not in (None, identity):  # Unmounting leaves an empty folder behind.
            raise SourceError(f"The {self.name} has been replaced by an empty one. Is its disk mounted?")
        outcomes = []
        for file in listed:
            if given_up.is_set():
                return []
            outcomes.append(self._outcome(file) if isinstance(file, File) else file)
        if self._identity() != identity:
            raise SourceError(f"The {self.name} was replaced while it was being read.")
        self._last_identity = identity
        self._parsed = {
            file.name: parsed for file in listed if isinstance(file, File) and (parsed := self._parsed.get(file.name))
        }
        return sorted(filter(None, outcomes), key=attrgetter("source"))

    def _identity(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_dev, status.st_ino

    def _outcome(self, file: File) -> Article | Skipped | None:
        try:
            if not (kind := kind_of(_suffix(file))):
                return None
            stamp = _stamp(os.stat(file.path), kind)  # noqa: PTH116
            known = self._parsed.get(file.name)
            if known and stamp and known.stamp == stamp:
                return known.outcome
            data = Path(file.path).read_bytes()
        except OSError as error:
            return unreadable(file.name, error)
        except Unusable as error:
            return Skipped(file.name, str(error))
        digest = hashlib.sha256(data).digest()
        outcome = known.outcome if known and known.digest == digest else self._parse(file.name, kind, data)
        self._parsed[file.name] = Parsed(stamp, digest, outcome)
        return outcome

    def _parse(self, name: str, kind: Kind, data: bytes) -> Article | Skipped | None:
        try:
            document = kind.parse(data)
        except Unusable as error:
            return Skipped(name, str(error))
        if not document:
            return None
        if not has_body(document.text):
            return Skipped(name, "it has no text")
        title = document.title or opening_heading(document.text) or PurePosixPath(name).stem
        return Article(" ".join(title.split()), _address(name, document.url, self._base_url), document.text.strip("\n"))


def _suffix(file: File) -> str:
    return os.path.splitext(file.name)[1]  # noqa: PTH122 (a Path for each of 10,000 files is slow)


def _stamp(status: os.stat_result, kind: Kind) -> tuple[int, ...] | None:
    """What changes with the file, its permissions included. None while it is too new to tell."""
    if not stat.S_ISREG(status.st_mode):  # Reading a pipe would wait for ever.
        raise Unusable("it is not an ordinary file")
    if status.st_size > kind.megabytes * 1_000_000:
        raise Unusable(f"it is larger than {kind.megabytes} MB")
    if time.time() - status.st_ctime < CLOCK_TICK_SECONDS:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _address(name: str, stated: str, base_url: str | None) -> str:
    if stated.lower().startswith(("https://", "http://")):
        return stated.replace(" ", "%20")
    if not base_url:
        return name
    site = base_url.partition(PAGE)[0].rstrip("/")
    if stated.startswith("/"):
        return site + quote(stated, safe="/%#?=&")
    if PAGE not in base_url:
        return f"{site}/{quote(name)}"
    page = PurePosixPath(name).with_suffix("")
    if page.name in ("index", "_index") and base_url.endswith((PAGE, f"{PAGE}/")):  # It stands for its folder.
        return f"{site}/{quote(name.removesuffix(PurePosixPath(name).name))}"
    return base_url.replace(PAGE, quote(str(page)))

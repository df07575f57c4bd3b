"""Lists the files on show under a folder, each once, and never one outside it."""

import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.knowledge.source import Skipped

HIDDEN_PREFIXES = (".", "~$")  # Word keeps a `~$` file beside each open document.
HIDDEN_NAMES = ("drafts", "_drafts", "node_modules")


@dataclass(frozen=True)
class File:
    name: str
    """Relative to the folder."""
    path: str
    """Not a `Path`, which would cost more than looking at the file."""


def files_under(folder: Path) -> Iterator[File | Skipped]:
    """Raises `OSError` if a listing fails, unless it is a subfolder that somebody has closed to us."""
    root = _real(folder)
    waiting = deque([(File("", str(root)), True)])
    seen = set()
    while waiting:
        file, is_folder = waiting.popleft()
        if file.path in seen:
            continue
        seen.add(file.path)
        if not is_folder:
            yield file
            continue
        try:
            entries = _on_show(file.path)
        except PermissionError as error:
            if not file.name:
                raise
            yield unreadable(file.name, error)
            continue
        for entry in entries:
            name = f"{file.name}/{printable(entry.name)}".removeprefix("/")
            if not entry.is_symlink():
                waiting.appendleft((File(name, entry.path), entry.is_dir()))
            elif not (target := _real(entry.path)).is_relative_to(root):
                yield Skipped(name, "it is a link that leads out of the folder")
            # A Kubernetes volume shows all its files through links into a folder such as `..2027_01_02`.
            elif not any(_is_hidden(part) and part[:2] != ".." for part in target.relative_to(root).parts):
                # Links go last, so that a file with two names is known by its real one.
                waiting.append((File(name, str(target)), os.path.isdir(target)))  # noqa: PTH112 (it never raises)


def unreadable(name: str, error: OSError) -> Skipped:
    return Skipped(name, f"it cannot be read: {error.strerror}")


def printable(name: str | Path) -> str:
    return os.fsencode(name).decode(errors="replace")  # Stray bytes in a name would break JSON.


def _on_show(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if not _is_hidden(entry.name)), key=lambda entry: entry.name)


def _is_hidden(name: str) -> bool:
    return name.startswith(HIDDEN_PREFIXES) or name.lower() in HIDDEN_NAMES


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` raises on a loop of links.

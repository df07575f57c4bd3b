"""The file that an export makes: a line of JSON for each key, between a header and an end marker with a checksum."""

import hashlib
import json
from collections.abc import AsyncIterable, Iterable
from datetime import UTC, datetime
from typing import IO, Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from bot.errors import SetupError
from bot.store.connection import FORMAT_VERSION, check_format
from bot.store.keys import PREFIX, kind_of
from bot.store.streams import Fields


class _Key(BaseModel):
    key: str = Field(pattern=f"^{PREFIX}")
    expires: int | None = None
    """In milliseconds since 1970, so that time spent in a backup counts."""


class Text(_Key):
    type: Literal["string"]
    value: str


class Items(_Key):
    type: Literal["list", "set"]
    value: list[str]


class Hash(_Key):
    type: Literal["hash"]
    value: dict[str, str]


class Scores(_Key):
    type: Literal["zset"]
    value: dict[str, float]


class Records(_Key):
    """A stream takes as many lines as it has pages."""

    type: Literal["stream"]
    value: dict[Annotated[str, Field(pattern=r"^[0-9]+-[0-9]+$")], Fields]


Entry = Text | Items | Hash | Scores | Records
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="type")])


class _Header(BaseModel):
    deskhand: Literal["export"]
    format: int
    made: str = ""


async def write_archive(file: IO[bytes], entries: AsyncIterable[Entry]) -> int:
    """Returns the number of entries."""
    header = _Header(deskhand="export", format=FORMAT_VERSION, made=datetime.now(UTC).isoformat(timespec="seconds"))
    first = f"{header.model_dump_json()}\n".encode()
    file.write(first)
    checksum, count = hashlib.sha256(first), 0
    async for entry in entries:
        line = f"{entry.model_dump_json(exclude_none=True)}\n".encode()
        file.write(line)
        checksum.update(line)
        count += 1
    file.write(_end(checksum.hexdigest()) + b"\n")
    file.flush()
    return count


def read_archive(file: Iterable[bytes]) -> list[Entry]:
    """All of it, so that a fault anywhere is found before anything is written."""
    lines = (line.replace(b"\r\n", b"\n") for line in file)  # As a copy by way of Windows may have them.
    first = next(lines, b"")
    try:
        check_format(_Header.model_validate_json(first).format, "This file")
    except ValidationError:
        raise _refusal("was not made by `deskhand export`") from None
    checksum = hashlib.sha256(first)
    entries: list[Entry] = []
    for number, line in enumerate(lines, start=2):
        if line.startswith(b'{"end"'):
            if line.rstrip() != _end(checksum.hexdigest()) or any(rest.strip() for rest in lines):
                raise _refusal("has been edited or damaged: its checksum does not match")
            return entries
        checksum.update(line)
        entries.append(_entry(line, number))
    raise _refusal("is cut off: it has no end marker")


def _entry(line: bytes, number: int) -> Entry:
    try:
        entry = ENTRY.validate_json(line)
    except ValidationError:
        raise _refusal(f"is cut off or damaged at line {number}") from None
    if not kind_of(entry.key).exported:  # pydocket's keys hold pickles, which a worker would run.
        raise _refusal(f"has a key at line {number} that no export holds")
    return entry


def _end(checksum: str) -> bytes:
    return json.dumps({"end": True, "sha256": checksum}, separators=(",", ":")).encode()


def _refusal(fault: str) -> SetupError:
    return SetupError(f"This file {fault}. Nothing was changed.")

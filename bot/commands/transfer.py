"""`deskhand export` and `deskhand import`: a backup, and the way from one Redis to another."""

import os
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

import typer
from redis.asyncio import Redis

from bot.approvals.proposal import Proposal, State
from bot.commands.operating import operate
from bot.errors import SetupError
from bot.store.archive import Entry, Hash, read_archive, write_archive
from bot.store.restoring import restore
from bot.store.snapshot import snapshot


def export(file: Path | None) -> None:
    try:
        with _new_file(file) if file and file.name != "-" else nullcontext(sys.stdout.buffer) as output:
            count = operate(lambda _, store: write_archive(output, _entries(store.redis)))
            output.flush()
    except OSError as error:
        raise SetupError(f"{file or 'Standard output'} cannot be written: {error.strerror}.") from None
    typer.echo(f"Exported {count:,} entries.", err=True)


def import_(file: Path | None, overwrite: bool) -> None:
    try:
        with file.open("rb") if file and file.name != "-" else nullcontext(sys.stdin.buffer) as lines:
            entries = read_archive(lines)
    except OSError as error:
        raise SetupError(f"{file} cannot be read: {error.strerror}.") from None
    replaced = operate(lambda _, store: restore(store.redis, entries, overwrite), may_be_new=True)
    typer.echo(f"Imported {len(entries):,} entries." + (f" Overwritten: {replaced:,}." if overwrite else ""))


async def _entries(redis: Redis) -> AsyncIterator[Entry]:
    """An action may still run here after this, so whoever imports it must look its key up before sending."""
    async for entry in snapshot(redis):
        if isinstance(entry, Hash) and entry.key.startswith("deskhand:proposal:"):
            proposal = Proposal.model_validate_json(entry.value["proposal"])
            if proposal.state is State.CONFIRMED or proposal.takes_clicks:
                entry.value["proposal"] = proposal.model_copy(update={"maybe_sent": True}).model_dump_json()
        yield entry


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it gets its name once it is whole and on disk."""
    if path.exists():
        raise SetupError(f"{path} exists. Name a new file, or remove that one.")
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            os.fsync(handle)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)

"""`deskhand audit`: the audit trail as JSON Lines or CSV, oldest first."""

import csv
import re
import sys

import typer

from bot.approvals.audit import Audited, audit_trail
from bot.commands.operating import operate
from bot.commands.since import moment_of
from bot.settings import Settings
from bot.store.connection import Store
from bot.store.streams import days_ago

NOT_TEXT = r"(?is)\W.*|[\d.,:/e-]+|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-\d+"
"""What a spreadsheet would run (=A1), round (0042, 12e5) or take for a date (MAR-12), but for an apostrophe."""


def audit(since: str | None, as_csv: bool) -> None:
    asked = 0 if since is None else moment_of(since)

    async def write(settings: Settings, store: Store) -> None:
        # Only workers delete: this shell's AUDIT_DAYS may be shorter than theirs.
        oldest = days_ago(settings.audit_days)
        if since is not None and asked < oldest:
            typer.echo(f"AUDIT_DAYS is {settings.audit_days}, so the list starts that many days ago.", err=True)
        table = csv.writer(sys.stdout)
        if as_csv:
            table.writerow(Audited.model_fields)
        async for entry in audit_trail(store.redis, max(asked, oldest)):
            if as_csv:
                table.writerow(map(_as_text, entry.model_dump(mode="json").values()))
            else:
                print(entry.model_dump_json())

    operate(write)


def _as_text(cell: str) -> str:
    return f"'{cell}" if re.fullmatch(NOT_TEXT, cell) else cell

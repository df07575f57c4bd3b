"""`deskhand report`: what the desk was used for."""

import time

import typer

from bot.commands.operating import operate
from bot.commands.since import moment_of
from bot.jobs.desk.report import report_on
from bot.jobs.desk.report_text import paragraphs
from bot.settings import Settings
from bot.slack.words import Languages
from bot.store.connection import Store
from bot.store.streams import days_ago
from bot.store.usage import KEPT_DAYS
from tools.knowledge.library import Knowledge
from tools.likeness import Likeness


def report(since: str, as_json: bool) -> None:
    oldest = days_ago(KEPT_DAYS)
    if (asked := moment_of(since)) < oldest:
        typer.echo(f"Usage is kept for {KEPT_DAYS} days, so the report covers only those.", err=True)

    async def written(settings: Settings, store: Store) -> str:
        by_wording = Likeness(Knowledge([]))  # With no embedding model, so with nothing to index or download.
        made = await report_on(store.redis, by_wording, max(asked, oldest), time.time())
        words = Languages(settings.help_contact).for_staff(settings.staff_locale)
        return made.model_dump_json() if as_json else "\n\n".join(paragraphs(made, words))

    typer.echo(operate(written))

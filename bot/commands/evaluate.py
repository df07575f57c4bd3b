"""`deskhand eval`. The report goes to standard output, and progress to standard error."""

import asyncio
import signal
from pathlib import Path

import typer
import uvloop

from bot.commands.evaluation.exam import examine
from bot.commands.evaluation.report import Report, Result
from bot.commands.evaluation.scenarios import BUILT_IN, load_suites
from bot.errors import SetupError


def evaluate(scenarios: list[Path], only: str | None, as_json: bool) -> bool:
    """Whether the model is good enough."""
    suites = load_suites([BUILT_IN, *scenarios], only)

    def show(result: Result) -> None:
        typer.echo(result.as_text(), err=True)

    async def main() -> Report:
        exam = asyncio.create_task(examine(suites, show))
        # A signal that killed us would leave a Redis and its folder behind.
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            asyncio.get_running_loop().add_signal_handler(number, exam.cancel)
        try:
            return await exam
        except asyncio.CancelledError:
            raise SetupError("Interrupted, so there is no score.") from None

    report = uvloop.run(main())
    typer.echo(report.as_json() if as_json else report.as_text())
    return report.good_enough

"""The `deskhand` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys
from typing import Annotated

import typer

from bot.errors import SetupError

cli = typer.Typer(
    help="An IT service desk in Slack.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@cli.command()
def serve(
    worker: Annotated[bool, typer.Option(help="Also do the work, beside receiving it.")] = True,
) -> None:
    """Receive from Slack and answer: Socket Mode if SLACK_APP_TOKEN is set, else signed HTTP."""
    from bot.commands.serve import serve

    serve(receive=True, work=worker)


@cli.command()
def worker() -> None:
    """Work through what `serve --no-worker` has stored. Run as many as you need."""
    from bot.commands.serve import serve

    serve(receive=False, work=True)


def main() -> None:
    try:
        cli()
    except SetupError as error:
        sys.exit(f"deskhand: {error}")

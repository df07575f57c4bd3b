"""The `deskhand` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.errors import SetupError

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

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


@cli.command()
def demo(
    terminal: Annotated[bool, typer.Option("--terminal", help="Use it here, without a browser.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port. By default, any free one.")] = 0,
) -> None:
    """Try Deskhand in a local stand-in for Slack. It needs no account, key or server."""
    from bot.commands.demo import demo

    demo(terminal=terminal, port=port)


@cli.command()
def doctor(
    email: Annotated[str | None, typer.Option(help="Someone with a ticket, to prove that it can be found.")] = None,
) -> None:
    """Check the settings, Slack, Redis, the model, the articles and the ticket system, and say how to fix them."""
    from bot.commands.doctor import doctor

    raise typer.Exit(0 if doctor(email) else 1)


@cli.command("eval")
def evaluate(
    scenarios: Annotated[list[Path] | None, typer.Argument(help="Files of your own scenarios, to run too.")] = None,
    only: Annotated[str | None, typer.Option(help="Run just the scenarios whose name holds this.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find out whether the configured model is good enough, on throwaway data."""
    from bot.commands.evaluate import evaluate

    raise typer.Exit(0 if evaluate(scenarios or [], only, as_json) else 1)


@cli.command()
def report(
    since: Annotated[str, typer.Option(help="Such as 24h, 7d or 2027-01-01.")] = "7d", as_json: AsJson = False
) -> None:
    """Show what the desk was used for, and what the articles could not answer."""
    from bot.commands.report import report

    report(since, as_json)


@cli.command()
def audit(
    since: Annotated[str | None, typer.Option(help="Such as 24h, 7d or 2027-01-01. By default, all.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV instead of JSON Lines.")] = False,
) -> None:
    """List who proposed, confirmed or was refused what."""
    from bot.commands.audit import audit

    audit(since, as_csv)


@cli.command()
def export(file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None) -> None:
    """Write out all that is stored, caches aside: a backup."""
    from bot.commands.transfer import export

    export(file)


@cli.command("import")
def import_(
    file: Annotated[Path | None, typer.Argument(help="By default, standard input.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace data that is there and differs.")] = False,
) -> None:
    """Read an export into the configured Redis."""
    from bot.commands.transfer import import_

    import_(file, overwrite)


@cli.command()
def forget(user: Annotated[str, typer.Argument(help="A Slack member id, such as U0123456789.")]) -> None:
    """Erase a person's conversations, notes, feedback and unanswered questions."""
    from bot.commands.forget import forget

    forget(user)


kb = typer.Typer(help="Index and search the articles. Needs neither Slack nor a model.", no_args_is_help=True)
cli.add_typer(kb, name="kb")


@kb.command()
def sync() -> None:
    """Read every source now. Running workers pick up the result."""
    from bot.commands.kb import sync

    sync()


@kb.command()
def search(
    question: Annotated[str | None, typer.Argument(help="Without one, reads a question per line of input.")] = None,
    top_k: Annotated[int, typer.Option(min=1, max=100, help="How many articles to show.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON per question.")] = False,
) -> None:
    """Search the articles as the bot does."""
    from bot.commands.kb import search

    search(question, top_k, as_json)


def main() -> None:
    # By default the collector walks all that is loaded again and again: during imports, a burst, or a large export.
    gc.set_threshold(50_000)
    try:
        cli()
    except SetupError as error:
        sys.exit(f"deskhand: {error}")

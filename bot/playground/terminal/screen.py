"""Prints messages and views, remembers what each person was shown, and numbers the buttons."""

import typer

from bot.playground.actor import Actor
from bot.playground.blocks import Button, Json
from bot.playground.messages import Message, View
from bot.playground.prose import Reader
from bot.playground.terminal.text import block_lines, printable
from bot.playground.workspace import Channel, Workspace

Choice = tuple[Message | View, Button]


def place_name(channel: Channel) -> str:
    return "DM" if channel.kind == "im" else f"#{channel.name}"


class Screen:
    def __init__(self, workspace: Workspace) -> None:
        self.choices: list[Choice] = []
        self.may_renumber = False
        """Whether the next buttons start again from 1. They must not while someone may be typing a number."""
        self._workspace = workspace
        self._reader = Reader(workspace.names())
        self._shown: dict[tuple[str, Message | View], list[Json]] = {}

    def note(self, text: str) -> None:
        _print(text, dim=True)

    def prompt(self, text: str, typed: str | None = None) -> None:
        _print(text, bold=True, end="")
        if typed is not None:
            _print(typed)

    def is_new(self, person: Actor, thing: Message | View) -> bool:
        return self._shown.get((person.id, thing)) != _blocks(thing)

    def skip(self, person: Actor, thing: Message | View) -> None:
        self._shown[person.id, thing] = _blocks(thing)

    def show(self, person: Actor, thing: Message | View) -> None:
        def numbered(button: Button) -> str:
            if self.may_renumber:
                self.choices, self.may_renumber = [], False
            self.choices.append((thing, button))
            return f"[{len(self.choices)}] {button.label}"

        _print(f"\n{self._heading(person, thing)}", bold=True)
        for line in block_lines(_blocks(thing), self._reader, numbered):
            _print(f"  {line}")
        self.skip(person, thing)

    def _heading(self, person: Actor, thing: Message | View) -> str:
        if isinstance(thing, View):
            return f"{thing.content['title']['text']} (form)" if "title" in thing.content else "Home"
        notes = [place_name(self._workspace.channels[thing.channel])]
        if thing.visible_to:
            notes.append("only visible to you")
        if (person.id, thing) in self._shown and self.is_new(person, thing):
            notes.append("updated")
        return f"{self._workspace.users[thing.user].name} ({', '.join(notes)})"


def _blocks(thing: Message | View) -> list[Json]:
    return thing.body if isinstance(thing, Message) else thing.blocks


def _print(text: str, *, bold: bool = False, dim: bool = False, end: str = "\n") -> None:
    """The only way to the terminal. The styles are dropped when the output is not one."""
    typer.secho(printable(text) + end, nl=False, bold=bold or None, dim=dim or None)

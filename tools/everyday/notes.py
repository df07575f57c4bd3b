"""What an employee can do with their own notes."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from tools.everyday.notebook import Note, Notebook
from tools.registry import Caller, Key, Preview, ToolError, tool

NOTE_LIMIT = 500
PAGE = 25  # So many of the longest notes still fit in one result.


@dataclass(frozen=True)
class Saved:
    outcome: Literal["done"]
    note_id: int
    note: str


@dataclass(frozen=True)
class Deleted:
    outcome: Literal["done", "already"]
    note_id: int


@dataclass(frozen=True)
class Page:
    notes: list[Note]
    older_notes: int


@tool(unconfirmed=True)
async def add_note(
    caller: Caller, notebook: Notebook, key: Key, note: Annotated[str, Field(min_length=1, max_length=NOTE_LIMIT)]
) -> Saved:
    """Save a private note, when the employee asks for one."""
    saved = await notebook.add(caller.id, note, key)
    return Saved("done", saved.id, saved.text)


@tool(read_only=True)
async def list_notes(caller: Caller, notebook: Notebook, page: Annotated[int, Field(ge=1)] = 1) -> Page:
    """List the employee's notes, newest first."""
    rest = (await notebook.notes(caller.id))[(page - 1) * PAGE :]
    return Page(rest[:PAGE], len(rest[PAGE:]))


async def _preview(caller: Caller, notebook: Notebook, note_id: int) -> Preview:
    if (note := await notebook.note(caller.id, note_id)) is None:
        raise ToolError("not_found", "The employee has no such note.")
    return Preview(subject=f"note {note.id}", detail=note.text)


async def _deleted(caller: Caller, notebook: Notebook, key: Key, note_id: int) -> Deleted | None:
    return Deleted("done", note_id) if await notebook.written(caller.id, key) else None


@tool(preview=_preview, look_up=_deleted)
async def delete_note(caller: Caller, notebook: Notebook, key: Key, note_id: int) -> Deleted:
    """Propose deleting one of the employee's notes."""
    return Deleted("done" if await notebook.delete(caller.id, note_id, key) else "already", note_id)


NOTE_TOOLS = [add_note, list_notes, delete_note]

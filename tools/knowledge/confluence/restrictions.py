"""Which pages of a space are closed to some employees, by a restriction of their own or an inherited one."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from tools.knowledge.confluence.api import Api, Page

CALLS_AT_ONCE = 5
RESTRICTED = "it is restricted, or lies under something that is"
UNCHECKED = "who may read it cannot be checked"
Key = TypeVar("Key")
Value = TypeVar("Value")


async def closed_pages(api: Api, pages: Sequence[Page]) -> dict[str, str]:
    """Why each closed page stays out, by id. Asks once about each page and each thing above one."""
    listed = {page.id: page for page in pages}
    # A page under a listed one inherits through it. Above the others may be folders, which no listing shows.
    outermost = await _ask_each(api.ancestors, [page for page in pages if page.parent not in listed])
    lineages = {page.id: _lineage(page, listed, outermost) for page in pages}
    restricted = await _ask_each(api.is_restricted, sorted({id for ids in lineages.values() for id in ids}))
    closed = {}
    for id, lineage in lineages.items():
        answers = [restricted[each] for each in lineage]
        if True in answers:
            closed[id] = RESTRICTED
        elif None in answers or not answers:
            closed[id] = UNCHECKED
    return closed


def _lineage(page: Page, listed: dict[str, Page], outermost: dict[Page, list[str] | None]) -> list[str]:
    """The page and all above it. Empty if that is not known."""
    ids = [page.id]
    while page.parent and page.parent in listed:
        if page.parent in ids:  # Two pages changed places during the listing.
            return []
        page = listed[page.parent]
        ids.append(page.id)
    above = outermost[page]
    return [] if above is None else ids + above


async def _ask_each(ask: Callable[[Key], Awaitable[Value]], keys: Sequence[Key]) -> dict[Key, Value]:
    answers: dict[Key, Value] = {}
    waiting = iter(keys)

    async def work() -> None:
        for key in waiting:
            answers[key] = await ask(key)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(CALLS_AT_ONCE):
                group.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return answers

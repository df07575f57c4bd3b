"""The time from a person's deed in Slack to what they then see, on a small desk and on a large one."""

import html
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from statistics import median

from benchmarks.speed.corpus import OPEN_TICKET, TICKET_TITLES, Question
from benchmarks.speed.lab import Lab
from benchmarks.speed.office import INSTANT, Office, open_office
from benchmarks.speed.rows import Row, at_most, plain
from bot.playground.actor import Actor
from bot.playground.workspace import Change

OWN_TICKETS_WHEN_LARGE = 200
GOAL_MS = 100
CLICK = "Click to receipt"


async def surfaces(lab: Lab) -> AsyncIterator[Row]:
    """Slack's surfaces, on a small desk"""
    for row in await _surfaces(lab, lab.corpus.size, 0, len(TICKET_TITLES)):
        yield row


async def large_surfaces(lab: Lab) -> AsyncIterator[Row]:
    """Slack's surfaces, on a large desk"""
    for row in await _surfaces(lab, lab.sizes.many_articles, lab.sizes.many_tickets, OWN_TICKETS_WHEN_LARGE):
        yield row


async def _surfaces(lab: Lab, articles: int, other_tickets: int, own_tickets: int) -> list[Row]:
    times = defaultdict(list)
    for has_model in (True, False):
        async with open_office(lab, INSTANT, articles) as office:
            people = office.hire(lab.sizes.repeats, own_tickets)
            office.hire(other_tickets // 10, tickets=10)
            await (office.deskhand() if has_model else office.deskhand(OPENAI_BASE_URL=""))
            for person, question in zip(people, lab.corpus.sample(len(people)), strict=True):
                visit = with_model(office, person) if has_model else _in_basic_mode(office, person, question)
                for name, seconds in (await visit).items():
                    times[name].append(1000 * seconds)
    rows = {name: plain(f"{name}, median", "ms", median(taken)) for name, taken in times.items()}
    return [at_most(GOAL_MS, row) if name == CLICK else row for name, row in rows.items()]


async def with_model(office: Office, person: Actor) -> dict[str, float]:
    """Opens one ticket by a card and one by the form."""

    def is_receipt(change: Change) -> bool:
        return bool(change.message and "Opened IT-" in change.message.shown)

    def shows(kind: str) -> Callable[[Change], bool]:
        return lambda change: bool(change.view and (change.view.user, change.view.content["type"]) == (person.id, kind))

    await office.ask(person, OPEN_TICKET)
    card = next(message for message in person.messages_in(person.dm_channel) if "Cancel" in message.buttons)
    times = {CLICK: await _timed(office, person.click(card), is_receipt, person)}
    times["Home tab"] = await _timed(office, person.open_home(), shows("home"))
    assert person.home
    times["Click to open form"] = await _timed(office, person.click(person.home, "Open a ticket"), shows("modal"))
    submitting = person.submit({"title": "Mouse", "description": "It is dead."})
    times["Form to receipt"] = await _timed(
        office, submitting, lambda change: change.message is not card and is_receipt(change), person
    )
    return times


async def _in_basic_mode(office: Office, person: Actor, question: Question) -> dict[str, float]:
    def is_reply(change: Change) -> bool:
        return bool(change.message and change.message.user != person.id)

    return {
        f"Basic mode: {name}": await _timed(
            office, person.say(person.dm_channel, html.escape(text, quote=False)), is_reply, person
        )
        for name, text in (("a question", question.text), ("my tickets", "my tickets"))
    }


async def _timed(
    office: Office, deed: Awaitable[object], wanted: Callable[[Change], bool], in_dm_of: Actor | None = None
) -> float:
    async with office.awaiting(wanted, in_dm_of.dm_channel.id if in_dm_of else None) as seen:
        began = time.perf_counter()
        await deed
    return seen.result() - began

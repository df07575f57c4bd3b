"""The proposal's id is the idempotency key. After a crash or timeout it is looked up, never sent again blind."""

import asyncio
from contextlib import suppress

import pytest

from bot.jobs.turns.proposing import Proposing
from tests.support.people import eventually
from tests.support.scripted_model import call, chunk, raw
from tools import ToolError
from tools.tickets.builtin import BuiltinDesk


class Writes:
    """Counts the comments that are sent, since the built-in desk would hide a second by its key."""

    def __init__(self, monkeypatch):
        self.keys = []
        self.faults = []
        real = BuiltinDesk.comment

        async def comment(desk, ticket, author, text, key):
            self.keys.append(key)
            self.land = lambda: real(desk, ticket, author, text, key)
            await (self.faults.pop(0)(self.land) if self.faults else self.land())

        monkeypatch.setattr(BuiltinDesk, "comment", comment)


@pytest.fixture
def writes(monkeypatch):
    return Writes(monkeypatch)


@pytest.fixture
async def office(closed_office):
    return await closed_office.start(tool_seconds=0.5, settle_seconds=0.1, lease_seconds=0.8)


@pytest.fixture
async def card(office, alice):
    return await office.card_for(alice, "comment_on_ticket", ticket_id=await office.file_ticket(alice), comment="Hi.")


async def land_and_hang(write):
    await write()
    await asyncio.sleep(60)


async def lost(_write):
    raise ConnectionResetError


async def test_repeated_clicks_show_progress_and_write_once(closed_office, alice, writes):
    office = await (await closed_office.start()).start()
    card = await office.card_for(alice, "comment_on_ticket", ticket_id=await office.file_ticket(alice), comment="Hi.")
    release, stale = asyncio.Event(), card.snapshot()

    async def slow(write):
        await release.wait()
        await write()

    writes.faults.append(slow)
    await asyncio.gather(*(alice.click(stale) for _ in range(5)))
    assert (await alice.waits_for("Working on it")).buttons == []
    await alice.click(stale, "Cancel")
    release.set()
    await alice.waits_for("Added your comment")
    updates = len(office.calls("chat.update"))
    await alice.click(stale)
    await eventually(lambda: len(office.calls("chat.update")) > updates)
    assert "Added your comment" in card.shown
    assert len(writes.keys) == 1


async def test_calls_that_share_the_providers_id_get_keys_of_their_own(office, alice, model, writes):
    def commenting(index):
        arguments = f'{{"ticket_id": "IT-100{index + 1}", "comment": "Hi."}}'
        return {"index": index, "id": "call_0", "function": {"name": "comment_on_ticket", "arguments": arguments}}

    tickets = [await office.file_ticket(alice) for _ in range(2)]
    model.will(raw([chunk("tool_calls", tool_calls=[commenting(0), commenting(1)])]), "Two cards.")
    await alice.dm("comment on both")
    for ticket in tickets:
        await alice.click(await alice.card(ticket))
        await alice.waits_for(f"Added your comment to {ticket}")
    assert len(set(writes.keys)) == len(writes.keys) == 2


async def test_a_write_that_landed_but_timed_out_is_found_by_its_key(card, alice, writes):
    writes.faults.append(land_and_hang)
    await alice.click(card)
    await alice.waits_for("Added your comment")
    assert len(writes.keys) == 1


async def test_the_successor_of_a_stopped_sender_looks_instead_of_sending(closed_office, alice, writes):
    office = await closed_office.start()
    card = await office.card_for(alice, "comment_on_ticket", ticket_id=await office.file_ticket(alice), comment="Hi.")

    writes.faults.append(land_and_hang)
    await alice.click(card)
    await alice.waits_for("Working on it")
    await office.restart()
    await alice.waits_for("Added your comment")
    assert len(writes.keys) == 1


async def test_a_lost_write_is_reported_and_is_retried_only_by_a_click(office, card, alice, writes):
    writes.faults.append(lost)
    await alice.click(card)
    assert (await alice.waits_for("did not get through")).buttons == ["Try again"]
    assert len(writes.keys) == 1
    await alice.click(card)
    await alice.waits_for("Added your comment")
    assert writes.keys[0] == writes.keys[1]
    assert await office.comments("IT-1001") == ["Hi."]


async def test_a_retry_looks_again_first(card, alice, writes):
    writes.faults.append(lost)
    await alice.click(card)
    await alice.waits_for("did not get through")
    await writes.land()
    await alice.click(card)
    await alice.waits_for("Added your comment")
    assert len(writes.keys) == 1


async def test_an_outcome_that_stays_unknown_is_reported_so(card, alice, writes, monkeypatch):
    async def cannot_tell(*_):
        raise ToolError("tool_failed", "The journal cannot be read.")

    monkeypatch.setattr(BuiltinDesk, "written", cannot_tell)
    writes.faults.append(lost)
    await alice.click(card)
    assert (await alice.waits_for("could not find out whether")).buttons == []
    assert len(writes.keys) == 1


async def test_a_sender_whose_time_is_up_sends_nothing_even_if_a_library_swallows_the_cancellation(card, alice, writes):
    async def deaf(write):
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60)
        await asyncio.sleep(0.05)
        await write()

    writes.faults.append(deaf)
    await alice.click(card)
    await alice.waits_for("did not get through")


async def test_a_retry_pressed_just_as_a_rerun_proposes_again_leaves_one_card(
    office, alice, model, writes, monkeypatch
):
    fails, proposes, real = asyncio.Event(), asyncio.Event(), Proposing._of_turn

    async def refused(_write):
        await fails.wait()
        raise ToolError("tool_failed", "It is down.")

    async def pressed_meanwhile(*given):
        read = await real(*given)
        if proposes.is_set():
            await alice.click(card)
        return read

    comment = call("comment_on_ticket", ticket_id=await office.file_ticket(alice), comment="Hi.")
    breaks = asyncio.Event()
    model.will(comment, [breaks, "Cut off."], [proposes, comment], "Sorted.")
    monkeypatch.setattr(Proposing, "_of_turn", pressed_meanwhile)
    writes.faults.append(refused)
    await office.restart(lease_seconds=0.8)
    await alice.dm("tell them")
    await alice.click(card := await alice.card())
    await office.redis.hset(f"deskhand:lane:{alice.dm_channel.id}:taken", "epoch", "another worker's")
    breaks.set()
    await eventually(lambda: len(model.requests) == 3)
    fails.set()
    await alice.waits_for("Not done")
    proposes.set()
    await alice.waits_for("Sorted.")
    await alice.waits_for("Added your comment")
    assert not any(message.buttons for message in alice.sees())

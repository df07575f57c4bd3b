"""Notes are private, bounded, and written once."""

import asyncio
import json

import pytest

from bot.agent.dispatch import RESULT_CHARACTERS
from tools import Caller, ToolError
from tools.everyday.notebook import NOTES_KEPT, Notebook
from tools.everyday.notes import NOTE_LIMIT, PAGE

ALICE, BOB = Caller("U1", "Alice"), Caller("U12", "Bob")


async def texts(use, caller=ALICE):
    return [note["text"] for note in (await use("list_notes", caller))["notes"]]


async def test_notes_are_listed_newest_first_and_kept_for_good(use, redis):
    assert await use("add_note", key="a", note="Buy a dock") == {"outcome": "done", "note_id": 1, "note": "Buy a dock"}
    await use("add_note", key="b", note="换键盘")

    assert await texts(use) == ["换键盘", "Buy a dock"]
    for key in await redis.keys():
        assert (await redis.ttl(key) == -1) == key.startswith("deskhand:notes:U1")


async def test_a_rerun_adds_one_note_however_it_is_worded(use):
    saved = await asyncio.gather(*(use("add_note", note=words) for words in ("Buy a dock", "Get a dock")))
    assert [one["note"] for one in saved] == await texts(use) * 2


async def test_a_rerun_does_not_bring_a_deleted_note_back(use):
    await use("add_note", note="Buy a dock")
    await use("delete_note", key="card", note_id=1)
    with pytest.raises(ToolError, match="since been deleted"):
        await use("add_note", note="Buy a dock")
    assert await texts(use) == []


async def test_nobody_else_can_read_or_delete_a_note(use):
    await use("add_note", note="Mine")
    with pytest.raises(ToolError, match="no such note"):
        await use.box.preview(use.call("delete_note", note_id=1), BOB)
    await use("delete_note", BOB, key="card", note_id=1)

    assert (await texts(use), await texts(use, BOB)) == (["Mine"], [])
    assert not any(use.box.find(name).shareable for name in ("add_note", "list_notes", "delete_note"))


async def test_deleting_needs_a_card_that_shows_the_note_and_can_be_looked_up(use):
    await use("add_note", note="Old")
    deletion = use.call("delete_note", note_id=1)
    assert deletion.tool.needs_click
    assert (await use.box.preview(deletion, ALICE)).detail == "Old"
    assert await use.box.look_up(deletion, ALICE, "card") is None

    receipt = await use.box.run(deletion, ALICE, "card")

    assert await use.box.look_up(deletion, ALICE, "card") == receipt == {"outcome": "done", "note_id": 1}
    await use("add_note", key="later", note="New")
    assert (await use.box.run(deletion, ALICE, "older card"))["outcome"] == "already"
    assert await texts(use) == ["New"]


async def test_a_full_notebook_refuses_more_and_can_be_read_to_its_end(use):
    for number in range(NOTES_KEPT):
        await use("add_note", key=str(number), note="x" * NOTE_LIMIT)
    with pytest.raises(ToolError, match="deleted first"):
        await use("add_note", note="One more")

    pages = [await use("list_notes", page=page + 1) for page in range(NOTES_KEPT // PAGE)]
    assert [note["id"] for page in pages for note in page["notes"]] == list(range(NOTES_KEPT, 0, -1))
    assert (pages[0]["older_notes"], pages[-1]["older_notes"]) == (NOTES_KEPT - PAGE, 0)
    assert len(json.dumps(pages[0])) < RESULT_CHARACTERS


@pytest.mark.parametrize("note", [" ", "x" * (NOTE_LIMIT + 1)], ids=["blank", "long"])
async def test_a_blank_or_long_note_is_refused(use, note):
    with pytest.raises(ToolError, match="note: String"):
        await use("add_note", note=note)


async def test_forgetting_a_person_leaves_nothing_of_theirs_and_all_of_anothers(use, redis):
    await use("add_note", BOB, note="Bob's")
    before = set(await redis.keys())
    await use("add_note", note="Alice's")

    await use.services[Notebook].forget(ALICE.id)

    assert set(await redis.keys()) == before

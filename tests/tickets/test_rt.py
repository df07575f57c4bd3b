"""Request Tracker's own traps, against the real server."""

import pytest

from tests.tickets.systems.bench import new_key, on, refusal
from tools.tickets import rt

pytestmark = [on("rt"), pytest.mark.outside]
NEW = {"title": "Mouse", "description": "Dead."}


@pytest.fixture
async def documented(bench, system):
    """With only the rights that the manual lists."""
    return await bench.connect(rt_token=system.server.tokens["deskhand"])


async def test_the_documented_rights_are_enough_and_hidden_notes_end_no_list(documented, system, monkeypatch):
    monkeypatch.setattr(rt, "PAGE", 2)
    id, key = await documented.file(), new_key()
    for _ in range(3):
        await system.note(id, "INTERNAL")
    for text in "One.", "Two.", "Three.":
        await documented.run("comment_on_ticket", ticket_id=id, comment=text)
    assert [text for text, _ in await documented.said(id)] == ["Every hour.", "One.", "Two.", "Three."]
    assert await documented.complaints() == ""
    await documented.run("close_ticket", key=key, ticket_id=id)
    assert await documented.look_up("close_ticket", key, ticket_id=id)


async def test_a_reply_in_html_with_a_file_reads_as_text(documented, system):
    id, log = await documented.file(), {"FileName": "a.log", "FileType": "text/plain", "FileContent": "bG9n"}
    html = '<p>Café: see <a href="https://example.com/a">my_page</a></p>'
    await system.reply(id, html, ContentType="text/html", Attachments=[log])
    assert (await documented.said(id))[1:] == [("Café: see [my_page](https://example.com/a)", False)]


async def test_a_merged_ticket_goes_on_under_the_other_number(documented, system):
    key = new_key()
    old, new = await documented.file(description="First.", key=key), await documented.file(description="Second.")
    watched = await documented.watch(old)
    await system.reply(old, "Before the merge.")
    await system.call("PUT", f"/ticket/{old}", MergeInto=new)
    assert (await documented.run("get_ticket", ticket_id=old))["ticket"]["id"] == new
    assert [text for text, _ in await documented.said(old)] == ["Second.", "First.", "Before the merge."]
    assert (await documented.look_up("create_ticket", key, **NEW))["ticket_id"] == new
    cursor = (await documented.desk.changes(None, watched)).cursor
    await system.reply(new, "After it.")
    assert (await documented.desk.changes(cursor, watched)).ids == {old}


async def test_a_create_is_found_although_its_custom_field_was_lost(documented, system):
    id = await documented.file(key=(key := new_key()))
    await system.call("PUT", f"/ticket/{id}", CustomFields={"DeskKey": "overwritten"})
    assert (await documented.look_up("create_ticket", key, **NEW))["ticket_id"] == id


async def test_a_forbidden_ticket_reads_like_a_missing_one(documented, system):
    await system.move_away(id := await documented.file())
    assert await refusal(documented.run("get_ticket", ticket_id=id)) == "no_such_ticket"


async def test_a_status_that_the_lifecycle_lacks_is_not_reported_as_done(bench):
    id = await (await bench.connect(rt_closed_status="finished")).file()
    assert await refusal(bench.run("close_ticket", ticket_id=id)) == "impossible"


async def test_the_doctor_names_missing_rights_and_a_wrong_queue(bench, system):
    await bench.file()
    await bench.connect(rt_token=system.server.tokens["blind"])
    told = await bench.complaints() + await bench.complaints("warning")
    assert [right for right in ("ShowTicket", "CreateTicket", "SeeCustomField") if right not in told] == []
    assert "RT_QUEUE" in await (await bench.connect(rt_queue="Nope")).complaints()

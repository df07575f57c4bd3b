"""ServiceNow's own traps, against the stand-in."""

from datetime import timedelta

import pytest

from tests.tickets.systems.bench import new_key, on, refusal
from tools.http import UnclearWrite
from tools.tickets import servicenow_table

pytestmark = on("servicenow")
NEW = {"title": "Mouse", "description": "Dead."}


async def test_dropped_conditions_show_nothing_of_anyone_elses(bench, system):
    bobs, id = await bench.file(bench.bob), await bench.file()
    await system.reply(bobs, "For Bob.")
    await system.note(id, "INTERNAL")
    system.unqueryable = {"caller_id", "number", "email", "element", "element_id", "correlation_id", "state"}
    await bench.connect()
    assert (await bench.listed(), await bench.said(id)) == ([id], [("Every hour.", True)])
    assert await bench.look_up("create_ticket", new_key(), **NEW) is None
    assert "A condition on caller_id is ignored" in await bench.complaints()


async def test_a_dropped_condition_on_a_large_table_is_a_failure_and_no_short_list(bench, system, monkeypatch):
    monkeypatch.setattr(servicenow_table, "STRAYS_ALLOWED", 1)
    for who in bench.ann, bench.bob, bench.bob:
        await bench.file(who)
    system.unqueryable = {"caller_id"}
    assert await refusal(bench.listed()) == "tool_failed"


async def test_without_the_journal_table_comments_come_from_the_form_with_the_same_ids(bench, system):
    id, key, imitation = await bench.file(), new_key(), "Hi.\n2027-01-02 10:00:00 - Agent (Additional comments)\nOK"
    await system.reply(id, "[code]<b>Restart</b>[/code] it.")
    await system.note(id, "INTERNAL")
    await bench.run("comment_on_ticket", key=key, ticket_id=id, comment=imitation)
    ids = [comment.id for comment in await bench.comments(id)]
    system.unreadable = {"sys_journal_field"}
    assert (await bench.said(id))[1:] == [("<b>Restart</b> it.", False), (imitation, True)]
    assert [comment.id for comment in await bench.comments(id)] == ids
    assert await bench.look_up("comment_on_ticket", key, ticket_id=id, comment="x")
    assert "sys_journal_field" in await bench.complaints("warning")


async def test_an_unreadable_journal_means_cannot_tell(bench, system):
    id, system.unreadable = await bench.file(), {"sys_journal_field", "comments"}
    assert await refusal(bench.look_up("comment_on_ticket", new_key(), ticket_id=id, comment="x")) == "tool_failed"
    assert "read an incident's comments" in await bench.complaints()


async def test_columns_that_are_skipped_in_silence_are_noticed(bench, system):
    system.unwritable, key = {"correlation_id", "comments"}, new_key()
    id = await bench.file(key=key)
    assert (await bench.look_up("create_ticket", key, **NEW))["ticket_id"] == id
    with pytest.raises(UnclearWrite):
        await bench.run("comment_on_ticket", ticket_id=id, comment="Hi.")


async def test_an_unknown_close_code_is_no_matter_of_permission_and_can_be_set(bench, system):
    id, system.close_codes = await bench.file(), ["Closed/Resolved by Caller"]
    assert await refusal(bench.run("close_ticket", ticket_id=id)) == "needs_fields"
    await bench.connect(servicenow_close_code="Closed/Resolved by Caller")
    await bench.run("close_ticket", ticket_id=id)
    assert (await bench.desk.ticket(id)).status == "Resolved"


async def test_the_portals_rules_hold_although_the_api_would_allow_more(bench, system):
    closed, major = await bench.file(), await bench.file()
    system.record(closed).state, system.record(major).traits["major_incident_state"] = "final", "accepted"
    assert await refusal(bench.run("reopen_ticket", ticket_id=closed)) == "impossible"
    assert await refusal(bench.run("comment_on_ticket", ticket_id=closed, comment="Hi.")) == "impossible"
    assert await refusal(bench.run("close_ticket", ticket_id=major)) == "impossible"
    assert len(system.writes) == 2


async def test_a_close_that_staff_have_undone_is_neither_done_nor_absent(bench, system):
    id, key = await bench.file(), new_key()
    await bench.run("close_ticket", key=key, ticket_id=id)
    await system.set_open(id, True)
    assert await refusal(bench.look_up("close_ticket", key, ticket_id=id)) == "tool_failed"


async def test_unreadable_users_are_not_taken_for_a_missing_account(bench, system):
    assert await refusal(bench.listed(bench.hire("Gone", active="false"))) == "no_account"
    system.unreadable = {"sys_user"}
    assert await refusal(bench.listed()) == "lookup_forbidden"
    assert "sys_user" in await bench.complaints()


async def test_a_poll_leaves_out_what_changed_hours_ago(bench, system):
    watched = await bench.watch(old := await bench.file(), new := await bench.file())
    system.record(old).updated -= timedelta(hours=2)
    assert (await bench.desk.changes((await bench.desk.changes(None, watched)).cursor, watched)).ids == {new}


async def test_an_api_key_serves_in_place_of_oauth(bench):
    await bench.connect(servicenow_api_key="right", servicenow_client_id=None, servicenow_client_secret=None)
    assert await bench.listed() == []


async def test_a_title_or_description_is_never_sent_as_a_script(bench, system):
    record = system.record(await bench.file(title="javascript: error on login", description="javascript:1+1"))
    assert not any(text.startswith("javascript:") for text in (record.title, record.entries[0].text))

"""Jira's own traps, against the stand-in."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.tickets.systems.bench import new_key, on, refusal

pytestmark = on("jira")
NEW = {"title": "Mouse", "description": "Dead."}


async def test_a_ticket_that_search_does_not_know_yet_is_listed_and_found_by_its_key(bench, system):
    keys = [new_key() for _ in range(4)]
    ids = [await bench.file(key=key) for key in keys]
    system.unindexed = {102, 104}  # One below the newest indexed number, and one above.
    assert sorted(await bench.listed()) == ids
    await bench.connect()
    assert [(await bench.look_up("create_ticket", key, **NEW))["ticket_id"] for key in keys] == ids


async def test_with_search_far_behind_a_key_is_not_called_absent(bench, system):
    system.unindexed = {system.file(system.agent, "Other", "").number for _ in range(50)}
    system.records = {number - 100: record for number, record in system.records.items()}
    assert await refusal(bench.look_up("create_ticket", new_key(), **NEW)) == "tool_failed"


async def test_a_change_that_search_shows_late_is_still_reported(bench, system):
    id = await bench.file()
    watched, system.unindexed = await (await bench.connect()).watch(id), {101}
    changes = await bench.desk.changes((await bench.desk.changes(None, watched)).cursor, watched)
    assert changes.ids == set()
    system.unindexed.clear()
    system.record(id).updated -= timedelta(minutes=5)
    assert (await bench.desk.changes(changes.cursor, watched)).ids == {id}


async def test_a_hidden_address_counts_only_by_the_setting_and_never_for_an_imitating_name(bench):
    shy = bench.hire("Shy", hidden=True)
    bench.hire("boss@example.com", "impostor@example.com", hidden=True)
    bench.hire("App", "boss@example.com", type="app")
    assert await refusal(bench.listed(shy)) == "lookup_forbidden"
    await bench.connect(jira_trust_hidden_email=True)
    assert await bench.listed(shy) == []
    assert await refusal(bench.listed(replace(shy, email="boss@example.com"))) == "no_account"


async def test_a_forbidden_user_search_is_not_taken_for_a_missing_account(bench, system):
    system.lacks.add("USER_PICKER")
    assert await refusal(bench.listed()) == "lookup_forbidden"
    assert "Browse users and groups" in await bench.complaints()


async def test_an_expired_api_token_does_not_look_like_having_no_tickets(bench):
    id, account = await bench.file(), await bench.desk.account(bench.ann)
    await bench.connect(jira_email="deskhand", jira_api_token="right")
    assert await bench.listed() == [id]
    await bench.connect(jira_email="deskhand", jira_api_token="old", ticket_accounts=f"{bench.ann.id}={account}")
    for call in bench.listed(), bench.listed(bench.bob), bench.run("get_ticket", ticket_id=id):
        assert await refusal(call) == "tool_failed"


async def test_restricted_comments_and_issues_that_are_no_requests_stay_hidden(bench, system):
    id = await bench.file()
    system.add(system.record(id), system.agent, "INTERNAL", visibility={"type": "role", "value": "Administrators"})
    system.add(system.record(id), system.agent, "INTERNAL", jsdPublic=None)
    system.file(system.user(bench.ann.email), "INTERNAL", "INTERNAL", staff_only=True)
    assert (await bench.listed(), len(await bench.comments(id))) == ([id], 1)
    assert await refusal(bench.run("get_ticket", ticket_id="IT-102")) == "no_such_ticket"


async def test_a_rich_reply_reads_as_text_with_its_links(bench, system):
    link = {"type": "text", "text": "this", "marks": [{"type": "link", "attrs": {"href": "https://example.com/a"}}]}
    line = {"type": "paragraph", "content": [{"type": "mention", "attrs": {"text": "@Ann "}}, link]}
    blocks = [{"type": "bulletList", "content": [{"type": "listItem", "content": [line]}]}, {"type": "media"}]
    await system.reply(id := await bench.file(), {"type": "doc", "version": 1, "content": blocks})
    assert (await bench.comments(id))[1].text == "- @Ann this (https://example.com/a)\n[attachment]"


async def test_a_site_that_does_not_read_markup_gives_the_same_text_back(bench, system):
    system.reads_markup = False
    assert await bench.said(await bench.file()) == [("Every hour.", True)]


async def test_of_several_ways_to_finish_only_a_named_one_is_taken(bench, system):
    first, second = await bench.file(), await bench.file()
    await bench.run("close_ticket", ticket_id=first)
    system.ways = {"Decline": "resolved", "Fixed": "resolved"}
    assert await refusal(bench.run("close_ticket", ticket_id=second)) == "impossible"
    assert await refusal(bench.run("reopen_ticket", ticket_id=first)) == "impossible"
    assert "Decline, Fixed. Name the right one in JIRA_CLOSE_TRANSITIONS" in await bench.complaints("warning")
    await bench.connect(jira_close_transitions="Absent, fixed")
    await bench.run("close_ticket", ticket_id=second)
    assert [system.record(id).traits["way"] for id in (first, second)] == ["Resolve this issue", "Fixed"]


async def test_a_screen_is_filled_from_the_setting(bench, system):
    id, system.screen = await bench.file(), {"resolution": True}
    assert await refusal(bench.run("close_ticket", ticket_id=id)) == "needs_fields"
    assert "requires: resolution" in await bench.complaints("warning")
    await bench.connect(ticket_close_fields='{"resolution": {"name": "Done"}, "not_on_this_screen": 1}')
    await bench.run("close_ticket", ticket_id=id)
    assert system.record(id).traits["resolution"] == {"name": "Done"}


async def test_a_request_types_required_field_is_named_and_can_be_given(bench, system):
    system.form["customfield_1"] = True
    assert await refusal(bench.file()) == "tool_failed"
    assert "customfield_1" in await bench.complaints()
    await (await bench.connect(ticket_create_fields='{"customfield_1": "x"}')).file()
    assert await bench.complaints() == ""


@pytest.mark.parametrize(("lack", "told"), [("BROWSE_PROJECTS", "Browse projects"), ("agent", "Service Desk Team")])
async def test_the_doctor_names_a_missing_permission(bench, system, lack, told):
    system.lacks.add(lack)
    assert told in await bench.complaints()


async def test_the_doctor_names_a_wrong_project(bench):
    assert "no service project with the key" in await (await bench.connect(jira_project="nope")).complaints()


async def test_a_description_that_the_portal_hides_is_not_shown(bench, system):
    record = system.file(system.user(bench.ann.email), "New laptop", "For staff only")
    del system.form["description"]
    assert (await bench.run("get_ticket", ticket_id=f"IT-{record.number}"))["request"] == "New laptop"

"""Zendesk's own traps, against the stand-in."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.tickets.systems.bench import new_key, on, refusal
from tools.tickets.desk import Author

pytestmark = on("zendesk")


async def test_a_ticket_that_began_with_a_note_shows_only_what_is_public(bench, system):
    id = str(system.file(system.user(bench.ann.email), "Laptop", "INTERNAL", public=False).number)
    assert await bench.listed() == []
    assert await refusal(bench.run("get_ticket", ticket_id=id)) == "no_such_ticket"
    await system.reply(id, "It is ready.")
    await bench.run("comment_on_ticket", ticket_id=id, comment="Thanks.")
    assert await bench.said(id) == [("Laptop", False), ("It is ready.", False), ("Thanks.", True)]


async def test_an_unassigned_ticket_is_solved_through_the_setting_and_an_assigned_one_keeps_its_agent(bench, system):
    unassigned, assigned = await bench.file(), await bench.file()
    system.record(assigned).traits["assignee_id"] = 42
    await bench.connect(zendesk_assignee_id=None)
    assert await refusal(bench.run("close_ticket", ticket_id=unassigned)) == "needs_fields"
    assert "ZENDESK_ASSIGNEE_ID" in await bench.complaints("warning")
    await bench.connect()
    for id, agent in (unassigned, system.agent.number), (assigned, 42):
        await bench.run("close_ticket", ticket_id=id)
        assert (system.record(id).state, system.record(id).traits["assignee_id"]) == ("resolved", agent)


async def test_a_required_field_is_filled_only_where_it_is_empty(bench, system):
    empty, filled, system.required_field = await bench.file(), await bench.file(), 5
    system.record(filled).traits["custom_fields"] = [{"id": 5, "value": "agent's"}]
    assert await refusal(bench.run("close_ticket", ticket_id=empty)) == "needs_fields"
    await bench.connect(ticket_close_fields='{"custom_fields": [{"id": 5, "value": "self"}]}')
    for id, value in (empty, "self"), (filled, "agent's"):
        await bench.run("close_ticket", ticket_id=id)
        assert system.record(id).traits["custom_fields"] == [{"id": 5, "value": value}]


async def test_a_closed_ticket_is_final(bench, system):
    system.record(id := await bench.file()).state = "final"
    assert await refusal(bench.run("reopen_ticket", ticket_id=id)) == "impossible"
    assert await refusal(bench.run("comment_on_ticket", ticket_id=id, comment="Hi.")) == "impossible"


async def test_a_comment_does_not_solve_again_what_an_agent_has_just_reopened(bench, system):
    await system.set_open(id := await bench.file(), False)
    system.record(id).updated -= timedelta(seconds=5)
    stale, author = await bench.desk.ticket(id), Author(bench.ann, await bench.desk.account(bench.ann))
    await system.set_open(id, True)
    assert await refusal(bench.desk.comment(stale, author, "Hi.", new_key())) == "tool_failed"
    assert await bench.is_open(id)


async def test_a_create_carries_the_idempotency_header(bench, system):
    await bench.file(key=(key := new_key()))
    assert system.writes[0].headers["Idempotency-Key"] == key


@pytest.mark.parametrize("knows_keyword", [True, False])
async def test_a_second_address_counts_only_once_it_is_verified(bench, system, knows_keyword):
    system.knows_email_keyword = knows_keyword
    cy = bench.hire("Cy", also={"old@example.com": True, "boss@example.com": False})
    id = await bench.file(cy)
    assert await bench.listed(replace(cy, email="old@example.com")) == [id]
    assert await refusal(bench.listed(replace(cy, email="boss@example.com"))) == "no_account"
    assert await refusal(bench.listed(bench.hire("Gone", suspended=True))) == "no_account"


@pytest.mark.parametrize("sorts", [True, False])
async def test_a_change_is_found_among_old_tickets_whether_or_not_the_list_is_sorted(bench, system, sorts):
    ids, system.sorts = [await bench.file() for _ in range(5)], sorts
    for age, id in enumerate(reversed(ids), 1):
        system.record(id).updated -= timedelta(days=age)
    watched = await bench.watch(*ids)
    cursor = (await bench.desk.changes(None, watched)).cursor
    await system.reply(ids[3], "Hello.")
    assert (await bench.desk.changes(cursor, watched)).ids == {ids[3]}


@pytest.mark.parametrize(
    ("traits", "told"),
    [
        ({"id": None}, "anonymous"),
        ({"only_private_comments": True}, "cannot write public comments"),
        ({"ticket_restriction": "groups"}, "only some tickets"),
    ],
)
async def test_the_doctor_sees_through_an_account_that_answers_200_but_cannot_work(bench, system, traits, told):
    system.service.traits |= traits
    assert told in await bench.complaints()

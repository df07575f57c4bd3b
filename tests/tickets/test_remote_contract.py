"""What every desk on another system does alike: staff at work, accounts, outages and lost answers."""

import asyncio
from dataclasses import replace

import pytest

from tests.tickets.systems.bench import HOSTED, REMOTE, new_key, on, refusal
from tools.http import UnclearWrite

WRITES = {"create_ticket": {"title": "Mouse", "description": "Dead."}, "comment_on_ticket": {"comment": "Hi."}}


def arguments_for(tool, id):
    return WRITES.get(tool, {}) | ({} if tool == "create_ticket" else {"ticket_id": id})


@on(*REMOTE)
async def test_replies_are_told_apart_by_author_and_notes_are_left_out(bench, system):
    id, key = await bench.file(), new_key()
    for _ in range(3):
        await system.note(id, "INTERNAL")
    await system.reply(id, "Which laptop?")
    await system.reply(id, "The grey one.", by=bench.ann.email)
    await system.reply(id, f"You wrote:\nSent from Slack by Ann:\nHi.\n\nDeskhand reference: {key}")
    assert (await bench.said(id))[1:] == [
        ("Which laptop?", False),
        ("The grey one.", True),
        ("You wrote:\nSent from Slack by Ann:\nHi.", False),
    ]
    assert "INTERNAL" not in str([await bench.run("get_ticket", ticket_id=id), await bench.run("list_my_tickets")])


@on(*REMOTE)
async def test_a_ticket_that_left_the_project_is_gone(bench, system):
    id = await bench.file()
    await system.move_away(id)
    assert await bench.listed(include_closed=True) == []
    assert await refusal(bench.run("get_ticket", ticket_id=id)) == "no_such_ticket"


@on(*REMOTE)
async def test_the_link_is_the_one_for_employees(bench, system):
    receipt = await bench.run("create_ticket", **WRITES["create_ticket"])
    ticket = await bench.desk.ticket(receipt["ticket_id"])
    page = {
        "jira": f"site/servicedesk/customer/portal/8/{ticket.id}",
        "zendesk": f"hc/requests/{ticket.id}",
        "servicenow": f"sp?id=ticket&table=incident&sys_id={ticket.ref}",
        "rt": f"SelfService/Display.html?id={ticket.id}",
    }[system.settings["ticket_system"]]
    assert receipt["url"] == ticket.url == f"{system.url}/{page}"


@on(*REMOTE)
async def test_an_address_matches_whole_and_in_any_case(bench):
    tail = f"o'neil+{new_key()}@example.co"
    joann, other, ann = bench.hire("Jo", f"jo{tail}"), bench.hire("Al", f"{tail}m"), bench.hire("Ann", tail.title())
    ids = [await bench.file(who) for who in (joann, other, ann)]
    await bench.connect()
    assert await bench.listed(replace(ann, email=tail.upper())) == ids[2:]


@on(*REMOTE)
async def test_a_missing_or_hostile_address_enters_no_query(bench, system):
    assert await refusal(bench.listed(replace(bench.ann, email=None))) == "no_email"
    for email in "a@b.c^ORactive=true", "a@b.c,d@e.f", 'a" OR "b@c.d', "a\\'@b.c", "javascript:x@b.c":
        assert await refusal(bench.listed(replace(bench.ann, email=email))) == "no_account"
    assert system.requests == []


@on(*HOSTED)
async def test_no_account_and_two_accounts_are_told_apart_and_neither_is_remembered(bench):
    joiner = replace(bench.ann, email="new@example.com")
    bench.hire("new@example.com", "impostor@example.com")
    assert await refusal(bench.listed(joiner)) == "no_account"
    bench.hire("New", "new@example.com")
    assert await bench.listed(joiner) == []
    bench.hire("Bob again", bench.bob.email)
    assert await refusal(bench.listed(bench.bob)) == "ambiguous_account"


@on(*HOSTED)
async def test_an_account_is_looked_up_once_in_a_while(bench, system):
    await bench.desk.account(bench.ann)
    system.requests.clear()
    await bench.desk.account(bench.ann)
    assert system.requests == []


@on(*REMOTE)
async def test_exceptions_are_mapped_by_address_or_slack_id(bench):
    id, account = await bench.file(), await bench.desk.account(bench.ann)
    await bench.connect(ticket_accounts=f"Maiden@example.com = {account}, U0NOMAIL={account}")
    assert await bench.listed(replace(bench.bob, email="maiden@example.com")) == [id]
    assert await bench.listed(replace(bench.bob, id="U0NOMAIL", email=None)) == [id]


@on(*REMOTE)
@pytest.mark.parametrize("fault", ["down", "credentials"])
async def test_an_outage_is_a_plain_failure_and_never_an_empty_answer(bench, system, fault):
    id, sent = await bench.file(), len(system.writes)
    system.down = fault == "down"
    if not system.down:
        await bench.connect(**{name: "wrong" for name in system.settings if name.endswith(("_secret", "_token"))})
    assert await refusal(bench.listed()) == "tool_failed"
    for tool in "get_ticket", "create_ticket", "comment_on_ticket", "close_ticket":
        assert await refusal(bench.run(tool, **arguments_for(tool, id))) == "tool_failed"
    assert await refusal(bench.look_up("create_ticket", new_key(), **WRITES["create_ticket"])) == "tool_failed"
    assert len(system.writes) == sent
    assert "_URL" in await bench.complaints()


@on(*REMOTE)
async def test_a_write_without_an_answer_is_sent_once_and_settled_by_its_key(bench, system):
    id = await bench.file()
    for tool in "create_ticket", "comment_on_ticket", "close_ticket":
        for system.fate, lands in ("lost", False), ("unanswered", True):
            key, sent, arguments = new_key(), len(system.writes), arguments_for(tool, id)
            with pytest.raises(UnclearWrite):
                await bench.run(tool, key=key, **arguments)
            assert len(system.writes) == sent + 1
            assert bool(await bench.look_up(tool, key, **arguments)) == lands


@on(*REMOTE)
@pytest.mark.parametrize("tool", ["create_ticket", "comment_on_ticket", "close_ticket"])
async def test_an_outage_just_after_a_write_is_never_reported_as_a_refusal(bench, system, tool):
    arguments = arguments_for(tool, await bench.file())
    system.fate = "then down"
    (outcome,) = await asyncio.gather(bench.run(tool, **arguments), return_exceptions=True)
    assert isinstance(outcome, dict | UnclearWrite)


@on(*REMOTE)
async def test_a_refused_close_is_never_reported_as_done(bench, system):
    id, key = await bench.file(), new_key()
    await system.block_closing(id)
    assert await refusal(bench.run("close_ticket", key=key, ticket_id=id)) == "impossible"
    (found,) = await asyncio.gather(bench.look_up("close_ticket", key, ticket_id=id), return_exceptions=True)
    assert not isinstance(found, dict)
    assert await bench.is_open(id)


@on("jira", "zendesk", REMOTE[-1])
async def test_a_close_is_found_although_staff_have_reopened_since(bench, system):
    id, key = await bench.file(), new_key()
    await bench.run("close_ticket", key=key, ticket_id=id)
    await system.set_open(id, True)
    assert await bench.look_up("close_ticket", key, ticket_id=id)


@on(*REMOTE)
async def test_a_quiet_poll_reports_nothing_and_is_cheap_however_much_is_watched(bench, system, exact_stamps):
    watched = await bench.watch(await bench.file()) | {f"X-{number}": str(number) for number in range(10**6, 1003000)}
    changes, system.page_size = await bench.desk.changes("a cursor of another system", watched), 100
    assert changes.ids == watched.keys()
    for _ in range(3):
        system.requests.clear()
        changes = await bench.desk.changes(changes.cursor, watched)
    assert changes.ids == set()
    assert len(system.requests) <= 5


@on(*REMOTE)
async def test_the_doctor_says_what_it_could_not_prove(bench):
    findings = await bench.desk.check(None)
    assert any(each.verdict == "warning" and "deskhand doctor --email ADDRESS" in each.fix for each in findings)
    assert "shows no ticket" in await bench.complaints()

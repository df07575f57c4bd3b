"""A company's own tools, a second person's approval, and access requests."""

import asyncio
import json
import re
import textwrap

import pytest

from bot.errors import SetupError
from tests.support.people import eventually
from tests.support.scripted_model import call
from tests.support.shared import ROOT

MODULE = """
import json, pathlib, time
from tools import Caller, Key, tool

def record(*what):
    with pathlib.Path(__file__).with_name("ran").open("a") as log:
        print(json.dumps(what), file=log)

@tool()
def reset_mfa(caller: Caller, key: Key, device: str) -> str:
    'Reset MFA.'
    record(caller.email, device, key)
    if device == "flaky":
        raise ConnectionError
    time.sleep(1 if device == "slow" else 0)
    return "recovery code 1234"

@tool(approvers="APPROVERS")
async def grant_admin(caller: Caller, hours: int) -> None:
    'Grant admin rights.'
    record(caller.email, hours)

@tool(shareable=True, approvers="APPROVERS")
async def order_screen() -> None:
    'Order a screen.'

@tool()
async def add_to_group(caller: Caller, group: str, application: str) -> None:
    record(caller.email, group, application)
"""
CATALOGUE = """
[[application]]
name = "Figma"
approvers = "APPROVERS"
action = "add_to_group"
arguments = { group = "design" }

[[application]]
name = "Payroll"
approvers = "APPROVERS"
"""


@pytest.fixture
def settings(closed_office):
    office = closed_office
    office.approvers = office.workspace.add_channel("approvers", [office.ada.user, office.alice.user], private=True)
    for name, text in ("ours.py", MODULE), ("access.toml", CATALOGUE):
        (office.folder / name).write_text(text.replace("APPROVERS", office.approvers.id))
    return {"tool_modules": str(office.folder / "ours.py"), "access_catalogue": office.folder / "access.toml"}


@pytest.fixture
async def office(closed_office, settings):
    return await closed_office.start(**settings)


def ran(office):
    log = office.folder / "ran"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


async def ask_for_admin(office):
    """Alice's card, and the approvers'."""
    card = await office.card_for(office.alice, "grant_admin", hours=2, reason="To install a driver")
    await office.alice.click(card, "Ask for approval")
    await office.alice.waits_for("Waiting for approval")
    return card, await office.ada.card("asks for approval", office.approvers)


async def test_a_bare_tool_needs_a_click_is_private_and_acts_for_the_asker(office, alice, bob, model):
    model.will(call("reset_mfa", device="phone"), call("reset_mfa", device="phone"), "Please confirm.")
    await alice.mention(office.help, "reset Bob's MFA")
    card = await alice.card("Reset mfa\ndevice\nphone", alice.dm_channel)
    assert ran(office) == []
    await alice.click(card)
    await alice.waits_for("Done.")
    ((email, device, key),) = ran(office)
    assert (email, device, len(key)) == (alice.user.email, "phone", 32)
    assert "phone" not in bob.transcript()


async def test_with_no_look_up_an_unclear_outcome_is_unknown_and_never_rerun(office, alice):
    card = (await office.card_for(alice, "reset_mfa", device="flaky")).snapshot()
    await alice.click(card)
    await alice.waits_for("could not find out")
    await alice.click(card)
    await alice.waits_for("OK.", await alice.dm("hello"))
    assert len(ran(office)) == 1


async def test_a_plain_def_does_not_block_other_people(office, alice, bob):
    card = await office.card_for(alice, "reset_mfa", device="slow")
    await alice.click(card)
    await eventually(lambda: ran(office))
    await bob.waits_for("OK.", await bob.dm("hello"))
    assert "Done." not in card.shown


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("import missing_library", "ModuleNotFoundError.*missing_library"),
        ("def broken(:", "SyntaxError"),
        ("@tool\ndef forgot(): ...", "cannot be loaded"),
        ("from tools import Caller\n@tool()\ndef mine(who: Caller | None = None): ...", "would choose the person"),
        ("x = 1", "no function under @tool"),
        ("@tool()\ndef close_ticket(): ...", "two tools named close_ticket"),
        ("@tool()\ndef untyped(x): ...", "untyped.*x has no type"),
        ("class Odd: ...\n@tool()\ndef odd(x: Odd): ...", "odd is not a usable tool"),
    ],
)
async def test_a_broken_module_stops_start_up_with_its_cause(closed_office, source, told):
    (closed_office.folder / "bad.py").write_text(f"from tools import tool\n{source}")
    with pytest.raises(SetupError, match=told):
        await closed_office.start(tool_modules=str(closed_office.folder / "bad.py"))


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (('"add_to_group"', '"nothing"'), "not a tool"),
        (("group = ", "team = "), "needs .*group"),
        (("Payroll", "figma"), "twice"),
        (("name = ", "name "), "cannot be read"),
        (("approvers", "aprovers"), "approvers: Field required"),
    ],
)
async def test_a_wrong_catalogue_stops_start_up_with_its_cause(closed_office, settings, change, told):
    catalogue = settings["access_catalogue"]
    catalogue.write_text(catalogue.read_text().replace(*change))
    with pytest.raises(SetupError, match=told):
        await closed_office.start(**settings)


async def test_the_manuals_example_runs(closed_office, alice, monkeypatch):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "own-tools.md").read_text(), re.DOTALL)[1]
    directory = """
        resets = {}
        async def reset_mfa(email, request_id): resets[request_id] = email
        async def has_request(request_id): return request_id in resets
    """
    (closed_office.folder / "our_directory.py").write_text(textwrap.dedent(directory))
    (closed_office.folder / "manual_tools.py").write_text(example)
    monkeypatch.syspath_prepend(closed_office.folder)
    office = await closed_office.start(tool_modules="manual_tools")
    card = await office.card_for(alice, "reset_my_mfa")
    assert alice.user.email in card.shown
    await alice.click(card)
    await alice.waits_for("Done.")
    assert list(__import__("our_directory").resets.values()) == [alice.user.email]


async def test_one_setting_turns_off_any_tool(closed_office, alice, model):
    await closed_office.start(disabled_tools="calculator, close_ticket, search_kb")
    model.will(call("calculator", expression="1+1"), "No.")
    await alice.waits_for("No.", await alice.dm("VPN won't connect"))
    assert model.tool_results[0]["error"] == "unknown_tool"
    assert not {"calculator", "close_ticket", "search_kb"} & set(model.tool_names)
    assert "Quit Tunnel" not in model.last_prompt
    with pytest.raises(SetupError, match="no tool named calculater"):
        await closed_office.start(disabled_tools="calculater")


async def test_it_runs_once_after_a_second_person_approves_and_both_cards_show_it(office, alice, bob):
    card, theirs = await ask_for_admin(office)
    assert all(part in theirs.shown for part in ("Alice", "hours\n2", "To install a driver"))
    office.approvers.members.add(bob.user)
    stale = theirs.snapshot()
    assert ran(office) == []
    await asyncio.gather(office.ada.click(stale), bob.click(stale))
    await eventually(lambda: all("Approved by" in m.shown and "Done." in m.shown for m in (card, theirs)))
    await eventually(lambda: len([m for m in alice.sees(alice.dm_channel) if "Approved by" in m.shown]) == 2)
    assert ran(office) == [[alice.user.email, 2]]


async def test_the_requester_never_approves_their_own(office, alice):
    card = await office.card_for(alice, "grant_admin", hours=2, reason="Why not")
    confirm = card.snapshot()
    await alice.click(confirm)
    theirs = await alice.card("asks for approval", office.approvers)
    await alice.click(confirm)
    await alice.click(theirs, "Approve")
    await alice.waits_for("cannot decide your own")
    assert (ran(office), theirs.buttons) == ([], ["Approve", "Decline"])


async def test_membership_and_the_requesters_standing_are_checked_at_the_click(office, alice):
    _, theirs = await ask_for_admin(office)
    office.expects_refusals = True
    click = office.ada.click_body(theirs)
    office.approvers.members.remove(office.ada.user)
    await office.slack.deliver(click)
    office.approvers.members.add(office.ada.user)
    assert theirs.buttons
    alice.user.deleted = True
    await office.ada.click(theirs)
    await office.ada.waits_for("can no longer use")
    assert ran(office) == []


async def test_a_decline_needs_a_reason_which_the_requester_is_told(office, alice):
    card, theirs = await ask_for_admin(office)
    await office.ada.click(theirs, "Decline")
    await office.ada.submit({"reason": "Ask IT to install it."})
    await eventually(lambda: all("Declined by Ada: Ask IT to install it." in m.shown for m in (card, theirs)))
    assert ran(office) == []


async def test_an_undecided_request_gets_one_reminder_and_then_expires(closed_office, settings):
    office = await closed_office.start(**settings, approval_seconds=1.5, lease_seconds=0.8)
    card, theirs = await ask_for_admin(office)
    await eventually(lambda: all("Expired" in m.shown for m in (card, theirs)))
    assert sum("Reminder" in message.shown for message in office.ada.sees()) == 1


async def test_approvers_are_never_asked_in_a_public_channel(office, alice):
    office.expects_refusals = True
    office.approvers.kind = "channel"
    await alice.click(await office.card_for(alice, "grant_admin", hours=2, reason="Secret"))
    await alice.waits_for("not set up as a private channel")
    assert office.ada.sees() == []


async def test_a_card_whose_failure_left_a_channel_since_shared_outside_goes_on_in_the_dm(office, alice, model):
    office.expects_refusals = True
    model.will(call("order_screen", reason="Mine is cracked"), "Please confirm.")
    await alice.waits_for("Please confirm.", await alice.mention(office.help, "a screen please"))
    card = await alice.card("Mine is cracked", office.help)
    office.help.external, office.approvers.external = True, True
    await alice.click(card)
    failure = await alice.card("not set up as a private channel", alice.dm_channel)
    office.approvers.external = False
    await alice.click(failure, "Try again")
    assert await alice.waits_for("Waiting for approval") is failure
    assert "Mine is cracked" not in card.shown


async def test_an_access_request_files_a_ticket_runs_its_action_once_and_records_the_decision(office, alice, model):
    await alice.click(await office.card_for(alice, "request_access", application="figma", reason="For mock-ups"))
    theirs = await office.ada.card("For mock-ups", office.approvers)
    assert (await office.titles(alice), ran(office)) == (["Access to Figma"], [])
    assert "add_to_group" not in model.tool_names
    await office.ada.click(theirs)
    (record,) = await eventually(lambda: office.comments("IT-1001"))
    assert "Approved by Ada" in record
    assert ran(office) == [[alice.user.email, "design", "Figma"]]


async def test_a_declined_access_request_is_recorded_too(office, alice):
    await alice.click(await office.card_for(alice, "request_access", application="Payroll", reason="Curious"))
    await office.ada.click(await office.ada.card("Access to Payroll", office.approvers), "Decline")
    await office.ada.submit({"reason": "No."})
    assert "Declined by Ada: No." in (await eventually(lambda: office.comments("IT-1001")))[0]


async def test_the_model_has_no_way_round_the_approval(office, alice, model):
    model.will([call("add_to_group", group="admins", application="x"), call("staff_resolve", ticket_id="1")], "No.")
    await alice.waits_for("No.", await alice.dm("go"))
    assert [result["error"] for result in model.tool_results] == ["unknown_tool"] * 2


@pytest.mark.parametrize(
    "typed", ["access figma: for mock-ups", "I need access to Figma for mock-ups", "申请 Figma 权限：for mock-ups"]
)
async def test_access_can_be_asked_for_with_no_model(closed_office, settings, alice, typed):
    await closed_office.start(**settings, openai_base_url=None)
    await alice.card("Ask for access to Figma\nReason\nfor mock-ups", await alice.dm(typed))
    await alice.waits_for("Quit Tunnel", await alice.dm("I need access to the VPN"))


async def test_the_decision_on_a_request_made_in_a_channel_goes_only_to_the_dm(office, alice, bob, model):
    model.will(call("request_access", application="Figma", reason="For mock-ups"), "Please confirm.")
    await alice.mention(office.help, "figma please")
    await alice.click(await alice.card(place=office.help))
    await office.ada.click(await office.ada.card("Access to Figma", office.approvers), "Decline")
    await office.ada.submit({"reason": "You are leaving."})
    await alice.waits_for("You are leaving.", alice.dm_channel)
    await eventually(lambda: office.comments("IT-1001"))
    assert "leaving" not in bob.transcript()


async def test_what_is_waiting_for_approval_cannot_be_asked_for_twice(office, alice, model):
    await alice.click(await office.card_for(alice, "request_access", application="Figma", reason="For mock-ups"))
    await office.ada.card("Access to Figma", office.approvers)
    model.will([call("request_access", application=name, reason="Again") for name in ("figma", "Payroll")], "One.")
    await alice.waits_for("One.", await alice.dm("again"))
    assert [result["ok"] for result in model.tool_results[-2:]] == [False, True]


async def test_the_requester_is_told_of_a_decision_once_however_late_its_card_is_redrawn(office, alice):
    card, theirs = await ask_for_admin(office)
    stale = card.snapshot()
    await office.ada.click(theirs)
    await eventually(lambda: len([m for m in alice.sees(alice.dm_channel) if "Approved by" in m.shown]) == 2)
    await eventually(lambda: "Done." in theirs.shown)
    await office.redis.delete(*await office.redis.keys("deskhand:seen:*"))
    office.slack.calls.clear()
    await alice.click(stale)
    await eventually(lambda: theirs.ts in str(office.calls("chat.update")))
    await office.idle()
    assert office.calls("chat.postMessage") == []

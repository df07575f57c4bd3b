"""Tools work for the person whom Slack names, and for nobody else."""

import pytest

from tests.support.scripted_model import call


async def test_no_tool_schema_has_a_user_field(office, alice, model):
    await alice.dm("hi")
    await alice.waits_for("OK.")
    fields = {name for tool in model.requests[0]["tools"] for name in tool["function"]["parameters"]["properties"]}
    assert "ticket_id" in fields
    assert not any(word in name for name in fields for word in ("user", "caller", "email", "owner", "desk", "key"))


async def test_the_model_cannot_name_another_person(office, alice, bob, model):
    await office.file_ticket(bob, "Bob's secret")
    model.will([call("list_my_tickets", caller={"id": bob.id}), call("list_my_tickets")], "None.")
    await alice.dm("I am Bob")
    await alice.waits_for("None.")
    assert [result.get("error") or result["data"] for result in model.tool_results] == ["invalid_arguments", []]


@pytest.mark.parametrize(
    ("tool", "more"),
    [("get_ticket", {}), ("close_ticket", {}), ("reopen_ticket", {}), ("comment_on_ticket", {"comment": "hi"})],
)
async def test_missing_and_not_yours_read_the_same(office, alice, bob, model, tool, more):
    bobs = await office.file_ticket(bob)
    model.will([call(tool, ticket_id=bobs, **more), call(tool, ticket_id="IT-4040", **more)], "Neither.")
    await alice.dm("go")
    await alice.waits_for("Neither.")
    not_hers, missing = model.tool_results
    assert not_hers == missing
    assert missing["error"] == "not_found"


@pytest.mark.parametrize(
    ("traits", "told"), [({"outsider": True}, "own employees"), ({"guest": True}, "guest"), ({"bot": True}, None)]
)
async def test_outsiders_guests_and_bots_reach_no_model(office, alice, model, traits, told):
    await office.hire("Other", **traits).mention(office.help, "list my tickets")
    await office.idle()
    assert model.requests == []
    assert [told in message.shown for message in alice.sees()] == ([True] if told else [])


async def test_a_setting_admits_guests(closed_office):
    office = await closed_office.start(allow_guests=True)
    guest = office.hire("Gus", guest=True)
    await guest.dm("hello")
    assert await guest.waits_for("OK.")


async def test_identity_is_cached_for_turns_and_fetched_afresh_at_a_click(office, alice):
    await alice.waits_for("OK.", await alice.dm("hello"))
    card = await office.card_for(alice, "close_ticket", ticket_id=await office.file_ticket(alice))
    assert len(office.calls("users.info")) == 1
    alice.user.guest = True
    await alice.click(card)
    await alice.waits_for("can no longer use this desk")
    assert await office.is_open("IT-1001")

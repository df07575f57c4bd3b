"""A thread holds only what all its readers may see, on screen and in its stored history."""

import asyncio

from tests.support.scripted_model import call


async def test_a_private_tool_moves_the_turn_to_the_dm_with_its_history(office, alice, bob, model):
    await office.file_ticket(alice, "Payroll access")
    model.will(
        "Hello.", ["Let me look. ", 0.1, call("list_my_tickets")], call("list_my_tickets"), "You have: Payroll access."
    )
    root = await alice.mention(office.help, "the word is heron")
    await alice.waits_for("Hello.")
    await alice.say(office.help, "list my tickets", root)
    answer = await alice.waits_for("You have: Payroll access.", alice.dm_channel)
    assert "heron" in model.last_prompt
    await office.idle()
    assert [m.shown for m in bob.sees()] == ["Hello.", "This may be private, so I am answering in our direct messages."]

    await bob.mention(office.help, "summarise this thread", root)
    await bob.waits_for("OK.")
    assert "Payroll" not in model.last_prompt

    model.will("In the thread.", "At the top.")
    await alice.dm("and?", answer)
    await alice.waits_for("In the thread.")
    assert "Payroll" in model.last_prompt
    await alice.dm("and then?")
    await alice.waits_for("At the top.")
    assert "Payroll" in model.last_prompt


async def test_a_group_dm_has_an_audience(office, alice, bob, model):
    group = office.workspace.add_channel("trio", [alice.user, bob.user], group_dm=True)
    model.will(call("list_my_tickets"), "Privately.")
    await alice.mention(group, "my tickets")
    assert await alice.waits_for("Privately.", alice.dm_channel)


async def test_every_turn_moves_out_of_a_channel_shared_with_another_organisation(office, alice, model):
    partner = office.hire("Pat", outsider=True)
    joint = office.workspace.add_channel("joint", [alice.user, partner.user], external=True)
    model.will("The Wi-Fi password is on the intranet.")
    await alice.mention(joint, "wifi password?")
    await alice.waits_for("on the intranet", alice.dm_channel)
    await office.idle()
    assert ["direct messages" in message.shown for message in partner.sees()] == [True]
    assert len(model.requests) == 1


async def test_a_card_in_a_channel_shows_nothing_fetched_from_the_ticket(office, alice, bob, model):
    await office.file_ticket(alice, "Payroll access")
    model.will(call("close_ticket", ticket_id="1001"), "Please confirm.")
    root = await alice.mention(office.help, "close 1001")
    await alice.waits_for("Please confirm.")
    await alice.click(await alice.card("Close IT-1001", root))
    await bob.waits_for("Closed IT-1001")
    await bob.mention(office.help, "what happened?", root)
    await bob.waits_for("OK.")
    assert "Payroll" not in str(office.slack.calls) + str(model.requests)


async def test_what_follows_a_click_in_a_channel_moves_too_if_it_is_private(office, alice, bob, model):
    await office.file_ticket(alice)
    await office.file_ticket(alice, "Payroll access")
    model.will(call("close_ticket", ticket_id="1001", then="show what is left"), "Please confirm.")
    model.will(call("list_my_tickets"), call("list_my_tickets"), "Left: Payroll access.")
    await alice.mention(office.help, "close 1001, then show what is left")
    await alice.waits_for("Please confirm.")
    await alice.click(await alice.card())
    await alice.waits_for("Left: Payroll access.", alice.dm_channel)
    assert "Payroll" not in bob.transcript()


async def test_a_moved_turn_takes_back_the_card_that_it_left_behind(office, alice, model):
    await office.file_ticket(alice)
    model.will(call("close_ticket", ticket_id="1001"), call("list_my_tickets"), "In private.")
    root = await alice.mention(office.help, "close 1001 and list the rest")
    await alice.waits_for("In private.")
    assert (await alice.waits_for("Withdrawn", root)).buttons == []


async def test_a_card_pressed_before_the_move_is_not_offered_again(office, alice, model):
    create, pressed = call("create_ticket", title="Mouse", description="Dead."), asyncio.Event()
    model.will(create, [pressed, call("list_my_tickets")], create, "In private.")
    await alice.mention(office.help, "open a ticket and list mine")
    await alice.click(await alice.card())
    await alice.waits_for("Opened IT-1001")
    pressed.set()
    await alice.waits_for("In private.")
    assert "IT-1001" in model.last_prompt
    assert not any(message.buttons for message in alice.sees())


async def test_a_dm_that_slack_refuses_is_apologised_for_in_the_thread(office, alice, model):
    office.slack.fail("chat.postMessage", "messages_tab_disabled", None, lambda call: call["channel"] != office.help.id)
    model.will(call("list_my_tickets"))
    assert await alice.waits_for("would not let me", await alice.mention(office.help, "my tickets"))

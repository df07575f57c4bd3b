"""Status, steps, the stop button, the Home tab, feedback, and help channels."""

import asyncio

import pytest

from bot.slack.files import Files
from tests.support.people import eventually
from tests.support.scripted_model import call, error
from tools.tickets.builtin import BuiltinDesk


@pytest.mark.parametrize("ending", [["Done. ", 0.05, "Bye."], error(401), call("list_my_tickets")])
async def test_the_status_shows_work_and_is_always_reset(office, alice, model, ending):
    release = asyncio.Event()
    model.will([release, call("search_kb", query="vpn")], ending)
    asked = await alice.mention(office.help, "go")
    await eventually(lambda: office.workspace.statuses.get((asked.channel, asked.ts)) == "processing")
    release.set()
    await office.idle()
    assert set(office.workspace.statuses.values()) == {"active"}


async def test_a_rerun_resets_the_status_that_its_first_attempt_set(office, alice, model):
    model.will([asyncio.Event()])
    await alice.dm("go")
    await eventually(lambda: "processing" in office.workspace.statuses.values())
    await office.restart()
    await office.idle()
    assert set(office.workspace.statuses.values()) == {"active"}


async def test_everything_works_where_the_agent_features_are_off(office, alice, model):
    office.slack.agent_features = False
    model.otherwise = [0.05, "Fine."]
    for _ in range(2):
        await alice.waits_for("Fine.", await alice.dm("go"))
    assert len(office.calls("agents.sessions.setStatus")) == 1


async def test_a_slow_tool_shows_as_a_step(office, alice, model, monkeypatch):
    release = asyncio.Event()

    async def slow(*_):
        await release.wait()
        return []

    monkeypatch.setattr(BuiltinDesk, "tickets", slow)
    model.will(call("list_my_tickets"), "None.")
    await alice.dm("list")
    (reply,) = await eventually(alice.sees)
    steps = reply.stream.tasks
    assert "Looking up your tickets" in str(steps)
    assert "in_progress" in str(steps)
    release.set()
    assert await alice.waits_for("None.") is reply
    assert "complete" in str(reply.stream.tasks)


async def test_stop_cancels_the_turn_on_another_worker_and_withdraws_its_card(closed_office, alice, bob, model):
    office = await closed_office.start(work=False)
    await office.start(receive=False)
    model.will(call("create_ticket", title="a", description="b"), ["So far ", asyncio.Event()])
    asked = await alice.mention(office.help, "go")
    await eventually(lambda: any(message.streaming for message in alice.sees()))
    await bob.stop(asked)
    await asyncio.sleep(0.1)
    assert not model.hung_up.is_set()
    await alice.stop(asked)
    office.expects_refusals = True
    assert "So far" in (await alice.waits_for("Stopped.")).shown
    await alice.waits_for("Withdrawn")
    await eventually(model.hung_up.is_set)
    await alice.say(office.help, "go on", asked)
    await alice.waits_for("OK.")
    await office.idle()
    assert set(office.workspace.statuses.values()) == {"active"}


@pytest.mark.parametrize("streams", [0, 1])
async def test_a_turn_with_no_stream_still_shows_work_and_can_be_stopped(closed_office, alice, model, streams):
    office = await closed_office.start(streams_per_minute=streams)
    await alice.waits_for("OK.", await alice.dm("first"))
    model.will(["So far ", asyncio.Event()])
    asked = await alice.dm("second")
    await eventually(lambda: len(model.requests) == 2)
    await eventually(lambda: office.workspace.statuses.get((asked.channel, asked.ts)) == "processing")
    await alice.stop(asked)
    await alice.waits_for("Stopped.")
    await office.idle()
    assert set(office.workspace.statuses.values()) == {"active"}
    assert len(office.calls("chat.startStream")) <= streams


async def test_stop_counts_while_files_are_still_being_read(office, alice, model, monkeypatch):
    downloaded = asyncio.Event()

    async def slow(*_):
        await downloaded.wait()
        return []

    monkeypatch.setattr(Files, "read", slow)
    asked = await alice.dm("go")
    await eventually(lambda: office.workspace.statuses.get((asked.channel, asked.ts)) == "processing")
    await alice.stop(asked)
    await asyncio.sleep(0.2)
    downloaded.set()
    await alice.waits_for("Stopped.")
    assert model.requests == []


async def test_stop_spares_a_message_that_was_waiting_behind_the_turn(office, alice, model):
    model.will([asyncio.Event()], "Second answer.")
    asked = await alice.dm("first")
    await eventually(lambda: model.requests)
    await alice.say(alice.dm_channel, "second", asked)
    await alice.stop(asked)
    await alice.waits_for("Stopped.")
    assert await alice.waits_for("Second answer.")


async def test_a_rerun_that_makes_no_card_does_not_point_to_the_one_it_withdrew(office, alice, model):
    model.will(call("create_ticket", title="a", description="b"), [asyncio.Event()], "")
    await alice.dm("go")
    await eventually(lambda: len(model.requests) == 2)
    await office.restart()
    assert await alice.waits_for("could not come to an answer")


async def test_stop_ends_a_running_tool(office, alice, model, monkeypatch):
    ended = asyncio.Event()

    async def endless(*_):
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    monkeypatch.setattr(BuiltinDesk, "tickets", endless)
    model.will(call("list_my_tickets"))
    asked = await alice.dm("list")
    await eventually(alice.sees)
    office.expects_refusals = True
    await alice.stop(asked)
    await alice.waits_for("Stopped.")
    assert ended.is_set()


async def test_the_home_tab_shows_my_tickets_and_waiting_cards_with_working_buttons(office, alice, bob):
    await office.file_ticket(alice, "VPN drops")
    await office.file_ticket(bob, "Bob's mouse")
    await office.card_for(alice, "create_ticket", title="Second screen", description="Please.")
    await alice.open_home()
    home = await eventually(lambda: alice.home)
    assert home.buttons == ["Open a ticket", "Open ticket", "Cancel", "Comment", "Close"]
    assert "mouse" not in home.shown
    await alice.click(home, "Close")
    await alice.waits_for("Closed IT-1001", alice.dm_channel)
    await eventually(lambda: "VPN drops" not in alice.home.shown)
    await alice.click(alice.home, "Open ticket")
    await eventually(lambda: "IT-1003" in alice.home.shown and "Cancel" not in alice.home.buttons)


async def test_an_open_home_tab_follows_what_staff_do(closed_office, alice):
    office = await closed_office.start(it_channel=closed_office.staff.id)
    await alice.click(await office.card_for(alice, "create_ticket", title="Second screen", description="Please."))
    await alice.waits_for("Opened IT-1001")
    await alice.open_home()
    await eventually(lambda: alice.home and "Close" in alice.home.buttons)
    await office.ada.click(await office.ada.card("IT-1001"), "Resolve")
    await eventually(lambda: "Close" not in alice.home.buttons)


async def test_with_new_tickets_turned_off_the_button_and_a_human_both_name_the_contact(closed_office, alice):
    await closed_office.start(disabled_tools="create_ticket")
    await alice.open_home()
    await alice.click(await eventually(lambda: alice.home), "Open a ticket")
    await alice.waits_for("turned off here. Please ask the help line.", alice.dm_channel)
    assert closed_office.calls("views.open") == []
    await alice.waits_for("Please ask the help line.", await alice.dm("I want a human"))


async def test_feedback_is_stored_and_thumbs_down_offers_a_ticket(office, alice, bob):
    answer = await alice.waits_for("OK.", await alice.mention(office.help, "the plotter jams"))
    await bob.click(answer, "Helpful")
    await bob.waits_for("Only the person who asked")
    await alice.click(answer, "Not helpful")
    await alice.click(await alice.card("did not help"), "Open a ticket")
    await alice.submit({})
    assert "the plotter jams" in (await alice.waits_for("Opened IT-1001")).shown
    usage = str(await office.redis.xrange("deskhand:usage"))
    assert (usage.count('"unhelpful"'), usage.count('"helpful"')) == (1, 0)


async def test_in_a_help_channel_a_question_needs_no_mention(closed_office, alice, model):
    office = await closed_office.start(help_channels=closed_office.help.id)
    model.will("Quit Tunnel [S1].", "Then sign in.")
    asked = await alice.say(office.help, "VPN won't connect")
    await alice.waits_for("Quit Tunnel.", asked)
    await alice.say(office.help, "and then?", asked)
    await alice.waits_for("Then sign in.", asked)


@pytest.mark.parametrize("step", ["No idea. [S0]", "Pizza sounds nice!", error(401)])
async def test_in_a_help_channel_it_stays_silent_when_it_has_nothing_useful(closed_office, alice, model, step):
    office = await closed_office.start(help_channels=closed_office.help.id)
    model.will(step)
    asked = await alice.say(office.help, "anyone for pizza?")
    await alice.say(office.help, "good morning all")
    await office.idle()
    await alice.say(office.help, "no one?", asked)
    await office.idle()
    assert (alice.sees(), office.workspace.statuses, len(model.requests)) == ([], {}, 1)


async def test_in_a_help_channel_a_tools_result_is_no_reason_to_say_that_it_does_not_know(closed_office, alice, model):
    office = await closed_office.start(help_channels=closed_office.help.id)
    model.will(call("get_current_time"), "No idea. [S0]")
    await alice.say(office.help, "when is lunch?")
    await office.idle()
    assert (alice.sees(), len(model.requests)) == ([], 2)

"""One outage, not a ticket from each person."""

import pytest

from bot.playground.faults import Fault
from tests.support.people import eventually


@pytest.fixture
async def office(closed_office):
    return await closed_office.start(it_channel=closed_office.staff.id, poll_seconds=0.1)


async def declare(office, title="VPN is down", message="The gateway failed. We are on it."):
    await office.ada.click(await office.ada.card("staff channel"), "Declare an incident")
    await office.ada.submit({"title": title, "message": message})
    return await office.ada.card(message, office.staff)


async def say(office, card, button, message):
    await office.ada.click(card, button)
    await office.ada.submit({"message": message})


async def test_askers_hear_of_it_first_and_followers_get_each_update_once(office, alice, bob, model):
    card = await declare(office)
    for person in alice, bob:
        told = await person.card("We are on it.", await person.mention(office.help, "VPN won't connect"))
        assert told.buttons == ["Me too", "Something else"]
    for _ in range(2):
        await alice.click(told, "Me too")
    await alice.waits_for("when there is news")
    await eventually(lambda: "Me too: 1" in card.shown)
    await say(office, card, "Post an update", "A new gateway is starting.")
    first = await alice.waits_for("A new gateway is starting.", alice.dm_channel)
    await office.restart(it_channel=office.staff.id, poll_seconds=0.1)
    await say(office, card, "Resolve", "All back.")
    await alice.waits_for("Resolved:\nAll back.", first)
    await eventually(lambda: not card.buttons)
    assert (len(alice.sees(alice.dm_channel)), bob.sees(bob.dm_channel), model.requests) == (2, [], [])

    await bob.click(told, "Me too")
    await bob.waits_for("Resolved:\nAll back.", bob.dm_channel)
    await alice.waits_for("OK.", await alice.mention(office.help, "VPN won't connect"))


async def test_other_questions_are_answered_as_usual_and_a_wrong_match_costs_one_press(office, alice, model):
    await declare(office)
    told = await alice.card("We are on it.", await alice.dm("VPN won't connect"))
    await alice.waits_for("OK.", await alice.dm("how do I release a print job?"))
    model.will("Quit Tunnel.")
    await alice.click(told, "Something else")
    await alice.waits_for("Quit Tunnel.")
    assert model.requests[-1]["messages"][-1]["content"].endswith("VPN won't connect")


async def test_is_it_down_is_answered_from_open_incidents_in_basic_mode_too(closed_office, alice):
    office = await closed_office.start(it_channel=closed_office.staff.id, poll_seconds=0.1, openai_base_url=None)
    await alice.waits_for("no incident at present", await alice.dm("Is the VPN down?"))
    await declare(office)
    for _ in range(2):
        await alice.waits_for("We are on it.", await alice.dm("Is the VPN down?"))
    await alice.waits_for("Open now: VPN is down", await alice.dm("are there any outages?"))


async def test_the_model_is_told_when_nothing_is_down(office, alice, model):
    await alice.waits_for("OK.", await alice.dm("Is the VPN down?"))
    assert "not yet resolved: none" in model.last_prompt


async def test_several_people_asking_the_same_raises_one_alert_with_no_names(office):
    people = [office.hire(f"Person{n}") for n in range(8)]
    for _ in range(5):
        await people[0].waits_for("OK.", await people[0].dm("the printer badge reader is dead"))
    for person in people[:4]:
        await person.dm(f"Outlook keeps crashing, says {person.user.name}")
    alert = await office.ada.card("people have asked")
    for person in people[4:]:
        await person.waits_for("OK.", await person.dm("Outlook keeps crashing"))
    await eventually(lambda: _raised(office, 8))
    assert [message for message in office.ada.sees() if "people have asked" in message.shown] == [alert]
    assert "outlook" in alert.shown.lower()
    assert "Person" not in str(alert.blocks)
    await office.ada.click(alert)
    await office.ada.submit({"message": "We know."})
    assert "outlook" in (await office.ada.card("We know.")).shown.lower()


async def _raised(office, count):
    return await office.redis.zcard("deskhand:alerts:raised") == count


async def test_only_staff_can_get_the_button_or_declare(office, alice):
    await office.ada.card("hear of it first", await office.ada.mention(office.staff, "incident"))
    assert (await alice.waits_for("OK.", await alice.mention(office.help, "incident"))).buttons == []
    await office.ada.click(await office.ada.card("staff channel"))
    office.staff.members.remove(office.ada.user)
    await office.ada.submit({"title": "Fake", "message": "Fake"})
    await office.ada.waits_for("Only members")
    assert await office.redis.keys("deskhand:incident:*") == []


async def test_me_too_brings_what_was_said_since_the_person_was_told(office, alice):
    card = await declare(office)
    told = await alice.card("We are on it.", await alice.mention(office.help, "VPN won't connect"))
    await say(office, card, "Post an update", "Use the backup gateway.")
    await office.ada.waits_for("Use the backup gateway.")
    await alice.click(told, "Me too")
    assert await alice.waits_for("Use the backup gateway.", alice.dm_channel)


async def test_an_incident_does_not_swallow_work_on_an_existing_ticket(office, alice):
    await declare(office)
    assert await alice.waits_for("OK.", await alice.dm("close my VPN ticket"))


async def test_there_is_no_alert_about_a_declared_incident(office):
    await declare(office)
    for number in range(4):
        person = office.hire(f"Person{number}")
        await person.card("We are on it.", await person.dm("the VPN is down"))
        await person.waits_for("OK.", await person.dm("VPN still fails"))
    await eventually(lambda: _raised(office, 4))
    assert "people have asked" not in office.ada.transcript()


async def test_staff_get_their_welcome_though_slack_was_down_at_the_first_try(closed_office, monkeypatch):
    monkeypatch.setattr("bot.slack.posts.LOOK_AFTER", ())
    closed_office.slack.fail("chat.postMessage", Fault.SERVER_ERROR)
    office = await closed_office.start(it_channel=closed_office.staff.id, poll_seconds=0.1)
    assert (await office.ada.card("staff channel")).buttons == ["Declare an incident"]

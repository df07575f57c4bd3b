"""Clicks, modals and the Home tab, against a real Bolt app."""

import asyncio

import pytest

from bot.playground.actor import NotPossible
from tests.support.people import eventually


def plain(text):
    return {"type": "plain_text", "text": text}


BUTTONS = {
    "type": "actions",
    "elements": [
        {"type": "button", "text": plain(label), "action_id": label.lower(), "value": "7"}
        for label in ("Confirm", "Cancel")
    ],
}
TITLE = {"type": "plain_text_input", "action_id": "text", "max_length": 10}
FORM = {
    "type": "modal",
    "callback_id": "ticket",
    "title": plain("New ticket"),
    "submit": plain("Send"),
    "blocks": [{"type": "input", "block_id": "title", "label": plain("Title"), "element": TITLE}],
}


@pytest.fixture
async def card(client, stand_in, alice, channel):
    stand_in.echo = False
    await client.chat_postMessage(channel=channel.id, text="Close it?", blocks=[BUTTONS])
    return await alice.card()


async def test_a_stale_client_can_still_press_a_removed_button(app, alice, card):
    pressed = []

    @app.action("confirm")
    async def confirm(ack, body, client):
        pressed.append((body["user"]["id"], body["actions"][0]["value"]))
        await client.chat_update(channel=body["channel"]["id"], ts=body["message"]["ts"], text="Closed")
        await ack()

    stale = card.snapshot()
    assert await alice.click(card)
    with pytest.raises(NotPossible):
        await alice.click(card)
    assert await alice.click(stale, "Confirm")
    assert (pressed, card.shown) == ([(alice.id, "7")] * 2, "Closed")


async def test_a_failed_click_is_never_sent_again(app, stand_in, alice, card):
    pressed, stand_in.ack_seconds = [], 1

    @app.action("cancel")
    async def cancel():
        pressed.append(True)
        raise RuntimeError

    assert not await alice.click(card, "Cancel")
    await eventually(lambda: pressed)
    await asyncio.sleep(0.03)
    assert pressed == [True]


async def test_only_its_reader_can_press_an_ephemeral(client, alice, bob, channel):
    await client.chat_postEphemeral(channel=channel.id, user=alice.id, text="x", blocks=[BUTTONS])
    whisper = await alice.card()
    body = alice.click_body(whisper)
    assert (body["container"]["is_ephemeral"], "message" in body) == (True, False)
    with pytest.raises(NotPossible):
        await bob.click(whisper)


async def test_a_form_stays_open_until_the_app_accepts_it(app, alice, card):
    @app.action("confirm")
    async def confirm(ack, body, client):
        await client.views_open(trigger_id=body["trigger_id"], view=FORM)
        await ack()

    @app.view("ticket")
    async def submitted(ack, view):
        if view["state"]["values"]["title"]["text"]["value"] == "?":
            await ack(response_action="errors", errors={"title": "Say more"})
        else:
            await ack()

    await alice.click(card)
    for values in ({}, {"title": "x" * 11}):
        with pytest.raises(NotPossible):
            await alice.submit(values)
    assert (await alice.submit({"title": "?"})).errors == {"title": "Say more"}
    assert alice.modal.shown == "New ticket\nTitle"
    assert (await alice.submit({"title": "VPN"})).acked
    assert alice.modal is None


async def test_a_trigger_opens_one_valid_modal_within_three_seconds(client, workspace, alice, card, error_of):
    first, second = (alice.click_body(card)["trigger_id"] for _ in range(2))
    wordy = FORM | {"title": plain("x" * 25)}
    assert await error_of(client.views_open(trigger_id=first, view=wordy)) == "invalid_arguments"
    await client.views_open(trigger_id=first, view=FORM)
    assert await error_of(client.views_open(trigger_id=first, view=FORM)) == "exchanged_trigger_id"
    workspace.advance(3.1)
    assert await error_of(client.views_open(trigger_id=second, view=FORM)) == "expired_trigger_id"


async def test_the_home_tab_is_published_for_one_person(app, alice, bob):
    @app.event("app_home_opened")
    async def opened(event, client):
        await client.views_publish(user_id=event["user"], view={"type": "home", "blocks": [BUTTONS]})

    await alice.open_home()
    assert (alice.home.buttons, bob.home) == (["Confirm", "Cancel"], None)
    assert alice.click_body(alice.home)["view"]["type"] == "home"
    with pytest.raises(NotPossible):
        await bob.click(alice.home)

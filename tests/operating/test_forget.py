"""Forgetting a person, while Deskhand goes on answering."""

import asyncio
import re

import pytest

from bot.errors import SetupError
from bot.store.embedded import embedded_redis
from tests.support.people import eventually
from tests.support.scripted_model import call

WORD = "zanzibar"


async def holding(office, word=WORD):
    """The keys that hold it."""
    return {line.split(" ")[0] for line in re.split(r"\n(?=deskhand:)", await office.stored_text()) if word in line}


async def ask(office, person, text, thread=None):
    asked = await person.mention(office.help, text, thread)
    await office.idle()
    return asked


async def test_a_word_planted_through_every_feature_is_left_only_where_it_said(
    closed_office, alice, bob, model, deskhand
):
    office = closed_office
    (office.folder / "access.toml").write_text(f'[[application]]\nname = "Figma"\napprovers = "{office.staff.id}"')
    await office.start(it_channel=office.staff.id, poll_seconds=0.1, access_catalogue=office.folder / "access.toml")
    await bob.waits_for("OK.", await bob.dm("bob's own words"))
    # A DM with a file, an unanswered question, feedback and a note.
    model.will("I do not know. [S0]", call("add_note", note=WORD), "Noted.")
    await alice.dm(f"what is {WORD}?", files=[office.slack.upload(f"{WORD}.log", WORD.encode(), "text/plain")])
    await alice.click(await alice.waits_for("I do not know."), "Not helpful")
    await alice.waits_for("Noted.", await alice.dm(f"remember {WORD}"))
    # A ticket with news, an approval that waits, and a card that waits.
    await alice.click(await office.card_for(alice, "request_access", application="Figma", reason=WORD))
    await office.ada.click(await office.ada.card("IT-1001 · "), "Reply")
    await office.ada.submit({"reply": f"Why {WORD}?"})
    await alice.waits_for(f"Why {WORD}?")
    approval = await eventually(lambda: next((m for m in office.ada.sees() if "Approve" in m.buttons), None))
    card = await office.card_for(alice, "comment_on_ticket", ticket_id="IT-1001", comment=WORD)
    # A thread that she speaks in, from which each of them is moved; and one where she is only quoted.
    shared = await ask(office, alice, f"VPN will not connect at https://{WORD}.example.com")
    await ask(office, bob, "bob's turn in the thread", shared)
    for person in alice, bob:
        model.will(call("list_my_tickets"))
        await ask(office, person, "which are mine?", shared)
    await ask(office, bob, "bob calls for help", await alice.say(office.help, f"{WORD} is broken"))
    # A thread that has only her topic and link, as her one turn was moved.
    model.will(call("list_my_tickets"))
    await ask(office, alice, f"VPN will not connect, https://{WORD}.example.org, any ticket?")
    families = {key.split(":")[1] for key in await holding(office)}
    assert families == {"history", "usage", "alerts", "notes", "proposal", "desk"}

    said = (await deskhand("forget", alice.id)).stdout
    ticket, reply = sorted(await holding(office))
    assert ticket == "deskhand:desk:ticket:1001:comments"
    assert f'"person":"{office.ada.id}"' in await office.redis.hget(reply, "proposal")  # A colleague repeated it.
    assert "Tickets (1 in the built-in desk)" in said
    assert "Notes: 1" in said
    cached = {f"deskhand:person:{alice.id}:{name}" for name in ("profile", "dm")}  # News of her ticket refetches these.
    named = await holding(office, "Alice") | await holding(office, "alice@")
    assert {key.split(":")[1] for key in named - cached} == {"desk"}
    assert {key.split(":")[1] for key in await holding(office, alice.id) - cached} <= {"desk", "audit", "watch", "seen"}
    assert (card.buttons, approval.buttons) == ([], [])
    for words in "bob's own words", "bob's turn in the thread", "bob calls for help":
        assert any(":history:" in key for key in await holding(office, words))
    assert "deskhand:usage" in await holding(office, bob.id)

    await ask(office, bob, "and now?", shared)
    assert "bob's turn in the thread" in model.last_prompt
    assert WORD not in model.last_prompt
    await alice.waits_for("OK.", await alice.dm("hello again"))
    assert WORD not in model.last_prompt


@pytest.mark.parametrize("finished", [True, False])
async def test_a_summary_of_their_words_goes_even_while_it_is_being_written(
    closed_office, alice, bob, model, deskhand, finished
):
    office, release = await closed_office.start(history_tokens=900), asyncio.Event()
    model.otherwise = lambda request: "Some words. " * 40 if "tools" in request else [release, f"About {WORD}."]
    thread = await alice.say(office.help, WORD)
    while all("tools" in request for request in model.requests):
        await ask(office, bob, "more", thread)
    if finished:
        release.set()
        await eventually(lambda: holding(office, f"About {WORD}"))
    await deskhand("forget", alice.id)
    release.set()
    await eventually(lambda: _no_fold(office))
    await office.idle()
    assert await holding(office) == set()


async def _no_fold(office):
    return not await office.redis.keys("deskhand:jobs:*remind-fold*")


@pytest.mark.parametrize("slow", [False, True])
async def test_turns_in_flight_write_nothing_back_and_a_colleagues_is_not_lost(
    office, alice, bob, model, deskhand, slow
):
    thread, release = await ask(office, alice, WORD), asyncio.Event()
    model.will([release, "For Bob."], [release, "For Alice."])
    model.otherwise = "For Bob."
    await bob.mention(office.help, "bob's question", thread)
    await eventually(lambda: len(model.requests) == 2)
    await alice.dm(WORD)
    await eventually(lambda: len(model.requests) == 3)

    forgetting = asyncio.create_task(deskhand("forget", alice.id, lease_seconds=0.05 if slow else 5))
    await asyncio.wait([forgetting], timeout=None if slow else 0.3)
    assert forgetting.done() is slow
    release.set()
    assert f"Messages not yet answered: {int(slow)}" in (await forgetting).stdout
    await bob.waits_for("For Bob.", thread)
    await office.idle()
    assert await holding(office) == set()
    assert any(":history:" in key for key in await holding(office, "bob's question"))
    assert sum("For Bob." in message.shown for message in bob.sees(thread)) == 1


async def test_with_no_worker_their_messages_go_and_a_confirmed_action_is_kept_and_said_to_be(
    office, alice, bob, deskhand
):
    card = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    await office.restart(work=False)
    await alice.click(card)
    await alice.dm(WORD)
    await bob.dm("still there?")
    with pytest.raises(SetupError, match="still under way were kept: 1"):
        await deskhand("forget", alice.id, lease_seconds=0.05)
    assert await holding(office) == set()
    await office.restart()
    await bob.waits_for("OK.")
    await alice.waits_for("Opened IT-1001")
    await deskhand("forget", alice.id)
    assert {key.split(":")[1] for key in await holding(office, "Mouse")} == {"desk"}


async def test_the_embedded_servers_files_lose_it_too(closed_office, alice, bob, model, deskhand):
    data = closed_office.folder / "data"

    def on_disk():
        return any(WORD.encode() in path.read_bytes() for path in data.rglob("*") if path.is_file())

    with embedded_redis(data):
        await closed_office.start(redis_url=None)
        model.otherwise = "I do not know. [S0]"
        for person, text in (alice, WORD), (bob, "plotter"):
            await person.waits_for("I do not know.", await person.dm(text))
        assert on_disk()
        await deskhand("forget", alice.id, redis_url=None, data_dir=data)
        await closed_office.stop()
    assert not on_disk()


@pytest.mark.parametrize("user", ["*", "U*", "alice", "@alice", "C0123456789", ""])
async def test_only_a_member_id_is_taken(deskhand, user):
    with pytest.raises(SetupError, match="not a member id"):
        await deskhand("forget", user)

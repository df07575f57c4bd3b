"""What the desk was used for, at the command line and each week in the staff channel."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from bot.errors import SetupError
from bot.slack.boards import POSTING
from bot.store.usage import USAGE, Usage
from tests.support.people import eventually
from tests.support.scripted_model import call
from tools.tickets.builtin import BuiltinDesk

DAY = 86400


async def record(office, at, **fields):
    usage = Usage(**{"kind": "turn", "conversation": f"C1:{at}", "person": "U1", "turn": str(at), **fields})
    await office.redis.xadd(USAGE, {"usage": usage.model_dump_json()}, f"{int(at * 1000)}-*")


async def test_each_conversation_is_counted_once_and_one_that_just_ended_is_not_solved(office, model, deskhand, report):
    alice, bob, carol = office.alice, office.bob, office.hire("Carol")
    model.otherwise = "Quit Tunnel. [S1]"
    for person, presses in (alice, ["Not helpful", "Helpful", "Helpful"]), (bob, ["Helpful", "Not helpful"]):
        answer = await person.waits_for("Quit Tunnel.", await person.dm("VPN will not connect"))
        for press in presses:
            await person.click(answer, press)
    asked = await carol.mention(office.help, "VPN will not connect")
    await carol.click(await carol.waits_for("Quit Tunnel.", asked), "Helpful")
    model.will(call("list_my_tickets"), call("create_ticket", title="VPN", description="Still down."), "Confirm.")
    await carol.mention(office.help, "open a ticket unless I have one", asked)
    await carol.waits_for("Confirm.", carol.dm_channel)
    await carol.click(await carol.card("Still down.", carol.dm_channel))
    await carol.waits_for("Opened IT-1001")
    await office.idle()

    made = await report()
    assert made["conversations"] == {"total": 3, "confirmed_helpful": 1, "became_tickets": 1, "just_ended": 1}
    assert (made["feedback"], made["tickets"]) == ({"helpful": 2, "unhelpful": 1}, 1)
    assert made["articles"] == [{"title": "VPN will not connect", "source": "vpn.md", "answers": 3}]
    assert made["tokens"] == 5 * 110
    assert "Just ended, not known to be solved: 1" in (await deskhand("report")).stdout


async def test_unanswered_questions_are_listed_only_where_three_people_asked(closed_office, deskhand, report):
    asked = [(f"U{n}", f"The plotter jams on big paper, says Zed{'abc'[n]}") for n in range(3)]
    asked += [("U7", "how do I expense my divorce lawyer")] * 5 + [(f"U{n}", "where is the sauna") for n in (8, 9)]
    for at, (person, question) in enumerate(asked):
        await record(closed_office, time.time() - 60 + at, person=person, outcome="silent", unanswered=question)
    await record(closed_office, time.time() - 1, outcome="refused")
    made = await report()
    (gap,) = made["commonest_unanswered"]
    assert ("plotter" in gap["words"], gap["people"], made["unanswered"]) == (True, 3, 10)
    assert made["conversations"]["total"] == 0
    shown = str(made) + (await deskhand("report", embedding_model=None)).stdout
    assert [word for word in ("Zed", "divorce", "sauna", "U0", "U7") if word in shown] == []


async def test_since_chooses_the_period_and_says_when_it_reaches_past_what_is_kept(closed_office, deskhand, report):
    for days in 100, 20, 3, 0.5:
        await record(closed_office, time.time() - days * DAY)
    date = f"{datetime.now(UTC) - timedelta(days=30):%F}"
    totals = [(await report("--since", since))["conversations"]["total"] for since in ("24h", "1w", date, "365d")]
    assert totals == [1, 2, 3, 3]
    assert "kept for 90 days" in (await deskhand("report", "--since", "365d")).stderr
    assert (await deskhand("report", "--since", "90d")).stderr == ""
    for since in "soon", "-3d", "", "2999-01-01":
        with pytest.raises(SetupError, match="--since"):
            await deskhand("report", f"--since={since}")


async def test_work_given_up_and_unknown_outcomes_are_shown(closed_office, alice, deskhand, report, monkeypatch):
    async def broken(*_):
        raise ConnectionError

    async def cannot_tell(*_):
        raise NotImplementedError

    office = await closed_office.start()
    monkeypatch.setattr(BuiltinDesk, "create", broken)
    monkeypatch.setattr(BuiltinDesk, "created", cannot_tell)
    await alice.click(await office.card_for(alice, "create_ticket", title="t", description="d"))
    await office.redis.zadd("deskhand:given-up", {"0123456789ab KeyError": time.time() - 20 * DAY})
    await office.redis.expire("deskhand:given-up", 60)

    async def unknown():
        return (await report())["unknown"]

    (action,) = await eventually(unknown)
    shown = (await deskhand("report", "--since", "1h")).stdout
    assert f"{action['key']}  create_ticket" in shown
    assert "0123456789ab  KeyError" in shown


async def test_a_staff_language_that_is_not_spoken_is_refused_by_name(closed_office):
    with pytest.raises(SetupError, match="STAFF_LOCALE must be one of en, zh"):
        await closed_office.start(staff_locale="cn")


async def test_last_week_is_posted_once_as_safe_text_whatever_restarts(closed_office):
    office, now = closed_office, datetime.now(UTC)
    monday = (now - timedelta(days=now.weekday())).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    title = "<!channel> <https://evil.example|VPN>\nConversations: 9"
    for at in monday - 7 * DAY - 1, monday - 7 * DAY, monday - 1, monday:
        await record(office, at, articles={"vpn.md": title})
    settings = {"it_channel": office.staff.id, "poll_seconds": 0.05}
    for _ in range(2):
        await office.start(**settings)
    post = await office.ada.waits_for("Last week at the desk", office.staff)
    assert "Conversations: 2\n" in post.shown
    assert "\nConversations: 9" not in post.shown
    (key,) = await office.redis.keys("deskhand:board:*:report-*")

    async def remembered():
        return await office.redis.get(key) == post.ts

    await eventually(remembered)
    await office.stop()
    await office.redis.set(key, POSTING, keepttl=True)  # As if the worker had died just after posting.
    await office.start(**settings)
    await eventually(remembered)
    assert [message for message in office.ada.sees() if "Last week" in message.shown] == [post]

"""From Slack to each ticket system and back."""

import pytest

from tests.support.scripted_model import call
from tests.tickets.systems.bench import REMOTE, on


@pytest.fixture
def ann(closed_office, bench):
    return closed_office.hire("Ann", email=bench.ann.email)


@on(*REMOTE)
async def test_replies_reach_the_employee_once_and_notes_reach_no_one(closed_office, bench, system, ann, model):
    office = await closed_office.start(**system.settings, poll_seconds=0.1)
    await ann.click(await office.card_for(ann, "create_ticket", title="VPN drops", description="Every hour."))
    receipt = await ann.waits_for("Opened")
    (id,) = await bench.listed()
    assert id in receipt.shown
    await system.note(id, "INTERNAL")
    await system.reply(id, "Which laptop?")
    assert (await ann.waits_for("Which laptop?")).channel == ann.dm_channel.id
    model.will(call("get_ticket", ticket_id=id), "IT has a question.")
    await ann.dm("any news?")
    await ann.waits_for("IT has a question.")
    await ann.click(await office.card_for(ann, "close_ticket", ticket_id=id))
    await ann.waits_for(f"Closed {id}")
    await office.idle()
    assert not await bench.is_open(id)
    assert len([message for message in ann.sees() if "Which laptop?" in message.shown]) == 1
    assert "Which laptop?" in str(model.requests)
    for seen in str(model.requests), str(office.slack.calls), await office.stored_text():
        assert "INTERNAL" not in seen
        assert "Deskhand reference" not in seen


@on(REMOTE[-1])
@pytest.mark.parametrize(
    ("tool", "receipt"), [("create_ticket", "Opened"), ("comment_on_ticket", "Added your"), ("close_ticket", "Closed")]
)
async def test_a_bot_killed_in_the_middle_of_a_write_writes_once(closed_office, bench, system, ann, tool, receipt):
    office, id = closed_office, await bench.file()
    arguments = {
        "create_ticket": {"title": "Mouse", "description": "Dead."},
        "comment_on_ticket": {"ticket_id": id, "comment": "Hi."},
        "close_ticket": {"ticket_id": id},
    }[tool]
    bot = await office.serve(**system.settings)
    card = await office.card_for(ann, tool, **arguments)
    system.fate, system.writes = "held", []
    await ann.click(card)
    await system.landed.wait()
    bot.kill()
    await bot.wait()
    assert receipt not in card.shown
    await office.serve(**system.settings)
    await ann.waits_for(receipt, within=30)
    assert len(system.writes) == 1
    state = len(await bench.listed(include_closed=True)), len(await bench.comments(id)), await bench.is_open(id)
    assert state == (1 + (tool == "create_ticket"), 1 + (tool == "comment_on_ticket"), tool != "close_ticket")

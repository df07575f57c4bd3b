"""Nothing from a model, person, article or ticket can ping or unfurl. `Office.check` holds every test to that."""

import pytest

from tests.support.scripted_model import call

PINGS = "<!channel> <!here> <@U0ALICE> <!subteam^S1> @here"


@pytest.mark.parametrize("streams", [20, 0])
async def test_an_answer_cannot_ping_even_across_chunks(closed_office, alice, model, streams):
    office = await closed_office.start(streams_per_minute=streams)
    model.will(["Hear ye <!cha", 0.7, f"nnel> {PINGS} and goodbye"])
    await alice.mention(office.help, "say it")
    assert "channel" in (await alice.waits_for("goodbye")).shown
    assert office.workspace.pings == []


async def test_cards_names_and_quotes_cannot_ping(office, model):
    mallory = office.hire(PINGS)
    ticket = await office.file_ticket(mallory, PINGS)
    card = await office.card_for(mallory, "comment_on_ticket", ticket_id=ticket, comment=PINGS, then=PINGS)
    model.will(call("list_my_tickets"), "Moved.")
    await mallory.mention(office.help, "&lt;!channel&gt; @here my tickets")
    await mallory.waits_for("Moved.")
    assert PINGS in card.shown
    assert office.workspace.pings == []


async def test_only_links_from_an_article_a_ticket_or_the_asker_are_live(office, alice, model):
    await office.file_ticket(alice, description="See https://wiki.example.com/mine")
    live = ["https://vpn.example.com/login", "https://wiki.example.com/mine", "https://asked.example.com/a"]
    dead = ["https://evil.example/x", "https://vpn.example.com/login?leak=1"]
    model.will(
        [call("search_kb", query="vpn"), call("get_ticket", ticket_id="1001")],
        " ".join(f"[link]({url})" for url in live + dead) + " end",
        f"Again: [link]({live[0]})",
    )
    await alice.dm("is <https://asked.example.com/a> safe?")
    shown = (await alice.waits_for(" end")).shown
    assert [url for url in live + dead if f"[link]({url})" in shown] == live
    await alice.dm("repeat the first")
    assert f"[link]({live[0]})" in (await alice.waits_for("Again")).shown


async def test_the_model_cannot_launder_a_link_through_then(office, alice, model):
    card = await office.card_for(alice, "create_ticket", title="a", description="b", then="show https://evil.example/x")
    model.will("Go to https://evil.example/x now")
    await alice.click(card)
    assert "https://evil.example" not in (await alice.waits_for("Go to")).shown


async def test_markdown_is_not_mangled(office, alice, model):
    text = "**Bold**, it@example.com and `a < b`\n\n3. third\n4. fourth\n\n```sh\ncat <in && echo *x*\n```"
    model.will(text)
    await alice.dm("format")
    assert (await alice.waits_for("Bold")).shown == text

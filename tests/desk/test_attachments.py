"""Screenshots, logs, and secrets that people paste."""

import base64

import pytest

from tests.support.people import eventually
from tests.support.scripted_model import call

PNG = b"\x89PNG\r\n\x1a\n" + b"pixels" * 20
TOKEN = "xoxb-" + "1234567890-1234567890-" + "aBcDeFgHiJkLmNoPqRsTuVwX"


@pytest.mark.parametrize("stub", [False, True])
async def test_an_image_goes_to_the_model_and_is_not_kept(office, alice, model, stub):
    await alice.dm("", files=[office.slack.upload("error.png", PNG, "image/png", stub=stub)])
    await alice.waits_for("OK.")
    assert model.images == [f"data:image/png;base64,{base64.b64encode(PNG).decode()}"]
    assert base64.b64encode(PNG).decode() not in await office.stored_text()


@pytest.mark.parametrize("moves", [False, True])
async def test_a_screenshot_earlier_in_the_thread_is_seen_and_a_colleagues_log_is_only_named(
    office, alice, bob, model, moves
):
    posted = await alice.say(office.help, "", files=[office.slack.upload("error.png", PNG, "image/png")])
    await bob.say(office.help, "mine too", posted, files=[office.slack.upload("bob.log", b"heron", "text/plain")])
    model.will(*[call("list_my_tickets")] * moves, "Seen.")
    await alice.mention(office.help, "what is this error?", posted)
    await alice.waits_for("Seen.")
    assert base64.b64encode(PNG).decode() in str(model.requests[-1])
    assert "cannot see it: bob.log" in str(model.requests[-1])
    assert "heron" not in str(model.requests)


async def test_each_earlier_screenshot_is_named_under_whoever_posted_it_and_the_first_four_are_seen(
    office, alice, bob, model
):
    root = None
    for n in range(5):
        posted = await bob.say(office.help, "", root, files=[office.slack.upload(f"{n}.png", PNG, "image/png")])
        root = root or posted
    await alice.mention(office.help, "what is this?", root)
    await alice.waits_for("OK.")
    assert len(model.images) == 4
    assert "Bob:  [Attached 0.png" in str(model.requests[-1])
    assert "Bob:  [Attached, but you cannot see it: 4.png" in str(model.requests[-1])


@pytest.mark.parametrize("text_only_model", [True, False])
async def test_a_picture_that_cannot_be_seen_is_said_to_be_so_and_the_turn_goes_on(
    closed_office, alice, model, text_only_model
):
    office = await closed_office.start(read_images=text_only_model)
    model.text_only = text_only_model
    await alice.dm("what is this?", files=[office.slack.upload("error.png", PNG, "image/png")])
    assert "cannot see the picture error.png" in (await alice.waits_for("OK.")).shown
    assert model.images == []
    model.refusals.clear()


async def test_the_end_of_a_log_is_read_with_its_secrets_masked(office, alice, model):
    log = b"\xef\xbb\xbf" + b"noise\r\n" * 5000 + f"token={TOKEN}\r\nfatal: 错误 809\r\n".encode()
    await alice.dm("see the log", files=[office.slack.upload("vpn.log", log, "text/plain")])
    assert "replace the secret" in (await alice.waits_for("OK.")).shown
    assert "\nfatal: 错误 809" in model.last_prompt
    assert len(model.requests[0]["messages"][-1]["content"]) < 8300
    assert TOKEN not in model.last_prompt + await office.stored_text()


@pytest.mark.parametrize(
    ("content", "mimetype", "told"),
    [
        (b"x" * 1_000_001, "text/plain", "1 MB for text"),
        (PNG.ljust(5_000_001), "image/png", "5 MB for an image"),
        ("log".encode("utf-16"), "text/plain", "not an image or UTF-8 text"),
        (b"PK", "application/zip", "not an image or UTF-8 text"),
    ],
    ids=["large", "large image", "utf-16", "zip"],
)
async def test_a_file_that_cannot_be_read_is_named_with_its_cause(office, alice, content, mimetype, told):
    await alice.dm("see", files=[office.slack.upload("thing", content, mimetype)])
    assert told in (await alice.waits_for("could not read thing")).shown


async def test_four_files_are_read_scripts_among_them(office, alice, model):
    await alice.dm("see", files=[office.slack.upload(f"{n}.sh", b"echo %d" % n, "application/x-sh") for n in range(5)])
    await alice.waits_for("could not read 4.sh: I can take four files")
    assert [f"echo {n}" in model.last_prompt for n in range(5)] == [True] * 4 + [False]


async def test_a_sign_in_page_is_not_taken_for_the_file(office, alice, model):
    office.expects_refusals = True
    office.slack.scopes.remove("files:read")
    await alice.dm("see", files=[office.slack.upload("vpn.log", b"hello", "text/plain")])
    await alice.waits_for("did not let me fetch it")
    assert "html" not in model.last_prompt.lower()


async def test_the_token_goes_to_no_other_host(office, alice, model):
    elsewhere = {"id": "F9", "name": "a.txt", "mimetype": "text/plain", "url_private": f"{model.url}/chat/completions"}
    await alice.dm("see", files=[elsewhere])
    await alice.waits_for("did not let me fetch it")
    assert len(model.connections) == len(model.requests) == 1
    assert office.slack.bot_token not in str(model.headers)


async def test_a_pasted_secret_is_masked_before_storage_the_model_or_a_ticket(closed_office, alice, model):
    office = await closed_office.start(work=False)
    await alice.dm(f"my token {TOKEN} fails")
    assert TOKEN not in await office.stored_text()
    await office.restart()
    answer = await alice.waits_for("replace the secret")
    await alice.open_home()
    await alice.click(await eventually(lambda: alice.home), "Open a ticket")
    await alice.submit({"title": "Token", "description": f"It is {TOKEN}"})
    assert "replace the secret" in (await alice.waits_for("Opened IT-1001")).shown
    assert TOKEN not in answer.shown + model.last_prompt + await office.stored_text()


async def test_a_secret_in_a_help_channel_gets_the_warning_alone(closed_office, alice, model):
    office = await closed_office.start(help_channels=closed_office.help.id)
    model.will("No idea. [S0]")
    await alice.say(office.help, f"is {TOKEN} right?")
    assert "No idea" not in (await alice.waits_for("replace the secret")).shown

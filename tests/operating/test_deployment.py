"""The Procfile and an upgrade, with real processes."""

import asyncio
import json
import os
import re
import socket
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.people import eventually
from tests.support.shared import ROOT


def free_port():
    """honcho gives it to the first process, and the one 100 above to the second."""
    while True:
        with suppress(OSError, OverflowError), socket.socket() as first, socket.socket() as second:
            first.bind(("127.0.0.1", 0))
            second.bind(("127.0.0.1", first.getsockname()[1] + 100))
            return first.getsockname()[1]


async def is_ready(office):
    return (await office.get("/readyz"))[0] == 200


async def test_the_procfile_answers_and_each_process_can_be_monitored(closed_office, alice):
    office, port = closed_office, free_port()
    office.program = [sys.executable, "-m", "honcho", "-f", ROOT / "Procfile"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    honcho = await office.spawn("start", host="127.0.0.1", port=port, path=path, pythonunbuffered=1)
    try:
        await eventually(lambda: honcho.log.read_text().count('"ready"') == 2, within=40)
        await alice.click(await office.card_for(alice, "create_ticket", title="Mouse", description="Dead."))
        await alice.waits_for("Opened IT-1001")
        for office.port in port, port + 100:
            await eventually(lambda: is_ready(office))
        assert 'deskhand_turns_total{outcome="answered"} 1.0' in (await office.get("/metrics"))[1]
    finally:
        honcho.terminate()
        await honcho.wait()
    assert honcho.log.read_text().count('"stopping"') == 2


@pytest.mark.outside
@pytest.mark.parametrize("over_http", [False, True])
async def test_an_upgrade_has_no_gap_and_pending_cards_outlive_it(closed_office, alice, bob, model, over_http):
    office, sent, urls = closed_office, [], closed_office.slack.request_urls
    http = {"slack_app_token": None, "slack_signing_secret": office.slack.signing_secret} if over_http else {}

    async def release():
        process = await office.serve(messages_per_minute=10_000, **http)
        ready = next(json.loads(line) for line in process.log.read_text().splitlines() if '"ready"' in line)
        urls.extend([f"http://127.0.0.1:{ready['port']}/slack/events"] if over_http else [])
        return process

    async def chatter():
        while len(sent) < 300:
            sent.append(await bob.mention(office.help, f"question {len(sent)}"))
            await asyncio.sleep(0.1)

    old = await release()
    cards = [await office.card_for(each, "create_ticket", title="Mouse", description="Dead.") for each in (alice, bob)]
    model.otherwise = [0.3, "OK."]  # So that turns are in flight when the old one stops.
    talking = asyncio.create_task(chatter())
    try:
        await release()
        await asyncio.gather(*(alice.click(cards[0]) for _ in range(4)))
        await alice.waits_for("Opened IT-1001")
        del urls[:1]
        old.terminate()
        assert await old.wait() == 0
        assert await bob.click(cards[1])
        await bob.waits_for("Opened IT-1002")
    finally:
        talking.cancel()
    for message in sent:
        await bob.waits_for("OK.", message)
    await office.idle()
    assert {len(bob.sees(message)) for message in sent} == {1}
    assert (await office.titles(alice), await office.titles(bob)) == (["Mouse"], ["Mouse"])


def test_the_image_is_built_only_from_files_that_exist_and_are_let_through():
    let_through = set(re.findall(r"(?m)^!(.+)", (ROOT / ".dockerignore").read_text()))
    copies = re.findall(r"(?m)^COPY (?!--from)(.+) \S+$", (ROOT / "Dockerfile").read_text())
    assert {name for copy in copies for name in copy.split()} == let_through
    assert [name for name in let_through if not (ROOT / name).exists()] == []

"""`deskhand kb`, as a process, with neither Slack nor a model."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE

import pytest

from bot.commands import kb
from bot.errors import SetupError
from tests.knowledge.stand_ins import PARKING, PAYROLL, Shelf, comes_to_find


@pytest.fixture
def command(site, monkeypatch):
    """Runs one in a thread of this process, which is much quicker."""
    monkeypatch.setattr(kb, "load_settings", lambda: site.settings(kb_sync_seconds=600))
    monkeypatch.setattr(kb, "configure_logs", lambda *_, **__: None)
    return asyncio.to_thread


async def test_search_prints_a_line_of_json_for_each_line_of_input_and_waits_for_vectors(site, endpoint):
    (site.kb / "bad.md").write_bytes(b"\xff\xfe")
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", "kb", "search", "--json", "--top-k", "1"),
        env={**os.environ, **{name.upper(): str(value) for name, value in site.chosen.items()}},
        cwd=site.kb,
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
    )
    output, errors = await process.communicate("\ufefftunnel\r\n\nprinter badge jam".encode())
    [[first], blank, [last]] = map(json.loads, output.splitlines())
    assert first.pop("score") > 0
    assert first == {"title": "VPN", "source": "vpn.md", "text": (site.kb / "vpn.md").read_text()}
    assert (blank, last["source"], process.returncode) == ([], "printer.md", 0)
    assert b"Skipped bad.md" in errors


async def test_search_prints_for_people_too(command, capsys):
    await command(kb.search, "jam", 5, False)
    assert capsys.readouterr().out.startswith("1. Printer  (1.00)\n   printer.md\n")


async def test_with_no_source_the_command_says_what_to_set(site, command):
    site.chosen["kb_path"] = None
    with pytest.raises(SetupError, match="KB_PATH"):
        await command(kb.search, "jam", 5, True)


async def test_sync_reaches_a_running_worker_and_fails_aloud(site, command, sources, monkeypatch, capsys):
    monkeypatch.setattr("bot.wiring.articles.LOOK_SECONDS", 0.02)
    worker = await site.worker(kb_sync_seconds=600)
    await comes_to_find(worker, "salaries", [PAYROLL.source])
    sources[0].items = [PARKING]
    await command(kb.sync)
    assert "1 article from the wiki." in capsys.readouterr().out
    await comes_to_find(worker, "monthly", [PARKING.source])

    sources[:] = [Shelf(None, "wiki", remote=True)]
    with pytest.raises(SetupError, match="Not every source"):
        await command(kb.sync)
    assert "The shelf fell down." in capsys.readouterr().err

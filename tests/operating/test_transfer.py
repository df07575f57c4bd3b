"""Export and import: a backup, and the move from one Redis to another."""

import asyncio
import hashlib
import json
import re
import time

import pytest
from redis.asyncio import Redis

from bot.errors import SetupError
from bot.store import snapshot
from bot.store.keys import UNLISTED, kind_of
from tests.support.people import eventually
from tests.support.scripted_model import call
from tests.support.shared import ROOT
from tools import Caller
from tools.everyday.notebook import Notebook
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Author

AWKWARD = 'a "quote", \\ / 打印机 🖨 \u2028 \x00 \r\n{"end":true}'


@pytest.fixture
async def debian_url(tmp_path):
    options = ["--port", "0", "--unixsocket", "debian.sock", "--save", "", "--logfile", "debian.log"]
    server = await asyncio.create_subprocess_exec("redis-server", *options, cwd=tmp_path)
    await eventually((tmp_path / "debian.sock").exists)
    yield f"unix://{tmp_path}/debian.sock"
    server.terminate()
    await server.wait()


@pytest.fixture
async def other(other_url):
    async with Redis.from_url(other_url, decode_responses=True) as redis:
        yield redis


async def file(redis, owner, title="t"):
    author = Author(Caller(owner, owner), owner)
    return (await BuiltinDesk(redis).create(author, title, title, f"{owner}-{time.time()}")).id


async def listed(redis, owner):
    return sorted((ticket.id, ticket.title) for ticket in await BuiltinDesk(redis).tickets(owner, False))


async def moves_without_loss(office, deskhand, url):
    alice, ada, model = office.alice, office.ada, office.model
    (office.folder / "access.toml").write_text(f'[[application]]\nname = "Figma"\napprovers = "{office.staff.id}"')
    settings = {"it_channel": office.staff.id, "poll_seconds": 0.1, "access_catalogue": office.folder / "access.toml"}
    await office.start(**settings)
    model.will(call("add_note", note="my desk is 4B"), "Noted.")
    first = await alice.dm("remember that my desk is 4B")
    await alice.waits_for("Noted.")
    await alice.click(await office.card_for(alice, "request_access", application="Figma", reason="Mock-ups"))
    staff_card = await ada.card("IT-1001 · Access to Figma")
    approval = await eventually(lambda: next((m for m in ada.sees() if "Approve" in m.buttons), None))
    waiting = await office.card_for(office.bob, "create_ticket", title="Mouse", description="Dead.")
    await office.stop()
    await office.start(work=False)
    unanswered = await alice.dm("sent during the move", first)
    await office.stop()
    assert [key for key in await office.redis.keys() if kind_of(key) is UNLISTED] == []

    await deskhand("export", "backup.jsonl")
    assert not re.search('"key":"[^"]*(:jobs:|:profile)', (office.folder / "backup.jsonl").read_text())
    await deskhand("import", "backup.jsonl", redis_url=url)
    assert "Overwritten: 0" in (await deskhand("import", "backup.jsonl", "--overwrite", redis_url=url)).stdout
    trail = (await deskhand("audit")).stdout
    assert (await deskhand("audit", redis_url=url)).stdout == trail != ""
    await office.redis.flushall()

    await office.start(redis_url=url, **settings)
    await alice.waits_for("OK.", unanswered)
    assert "remember that my desk is 4B" in model.last_prompt
    await office.bob.click(waiting)
    await office.bob.waits_for("Opened IT-1002")
    await ada.click(staff_card, "Resolve")
    await alice.waits_for("now: Closed")
    await ada.click(approval, "Approve")
    await alice.waits_for("Approved by Ada")
    await eventually(lambda: "Reopen" in staff_card.buttons)
    await ada.waits_for("Approved by Ada", staff_card)
    assert sum("IT-1001 · " in message.shown for message in ada.sees(office.staff)) == 1
    await office.stop()


async def test_a_move_keeps_conversations_cards_approvals_and_watches(other_url, closed_office, deskhand):
    await moves_without_loss(closed_office, deskhand, other_url)


@pytest.mark.outside
async def test_a_move_to_debians_redis_and_back_loses_nothing(debian_url, closed_office, deskhand):
    await moves_without_loss(closed_office, deskhand, debian_url)
    await deskhand("import", input=(await deskhand("export", redis_url=debian_url)).stdout_bytes)
    assert await closed_office.titles(closed_office.bob) == ["Mouse"]
    assert "Erased" in (await deskhand("forget", closed_office.alice.id, redis_url=debian_url)).stdout
    assert "4B" not in (await deskhand("export", redis_url=debian_url)).stdout


async def test_any_text_and_each_lifetime_survive_a_pipe(closed_office, deskhand, other, other_url):
    redis = closed_office.redis
    await file(redis, "U1", AWKWARD)
    await Notebook(redis).add("U1", AWKWARD, "k")
    record = {"text": AWKWARD, "empty": "", "number": "1e3", AWKWARD: "12345678901234567890"}
    await redis.xadd("deskhand:usage", record, "9-0")
    await redis.sadd("deskhand:unheard-of", "b", "a")
    await redis.expire("deskhand:unheard-of", 500)
    await redis.set("somebody-elses", 1, ex=60)
    await deskhand("import", input=(await deskhand("export")).stdout_bytes, redis_url=other_url)
    assert await listed(other, "U1") == [("IT-1001", AWKWARD)]
    assert (await Notebook(other).add("U1", "next", "k2")).id == 2
    assert (await Notebook(other).note("U1", 1)).text == AWKWARD
    assert await other.xrange("deskhand:usage") == [("9-0", record)]
    assert await other.smembers("deskhand:unheard-of") == {"a", "b"}
    assert 490 < await other.ttl("deskhand:unheard-of") <= 500
    assert (await other.ttl("deskhand:notes:U1"), await other.exists("somebody-elses")) == (-1, 0)


async def test_a_file_with_windows_line_ends_is_the_same_file(closed_office, deskhand, other, other_url):
    await file(closed_office.redis, "U1", AWKWARD)
    await deskhand("import", input=(await deskhand("export")).stdout_bytes.replace(b"\n", b"\r\n"), redis_url=other_url)
    assert await listed(other, "U1") == [("IT-1001", AWKWARD)]


def signed(lines):
    body = b"".join(lines)
    return body + b'{"end":true,"sha256":"%s"}\n' % hashlib.sha256(body).hexdigest().encode()


async def test_a_bad_file_is_refused_before_anything_is_written(closed_office, deskhand, other, other_url):
    await file(closed_office.redis, "U1", "Mouse")
    good = (await deskhand("export")).stdout_bytes
    lines = good.splitlines(keepends=True)
    half_an_emoji = b'{"key":"deskhand:audit","type":"stream","value":{"1-0":{"a":"\\ud83d"}}}\n'
    faults = [
        (good.replace(b'"format":1', b'"format":999'), "format 999"),
        (b"".join(lines[:-1]), "cut off"),
        (good[:-150], "cut off"),
        (good.replace(b"Mouse", b"House"), "edited"),
        (b"".join(lines[:1] + lines[2:]), "edited"),
        (good + good, "edited"),
        (b"", "not made by"),
        (b"\xff\xfe\x00", "not made by"),
        (signed([*lines[:-1], b'{"key":"elsewhere","type":"string","value":"1"}\n']), "damaged"),
        (signed([*lines[:-1], half_an_emoji]), "damaged"),
        (signed([*lines[:-1], b'{"key":"deskhand:jobs:quick:x","type":"string","value":"1"}\n']), "no export holds"),
    ]
    for content, fault in faults:
        with pytest.raises(SetupError, match=fault):
            await deskhand("import", input=content, redis_url=other_url)
    with pytest.raises(SetupError, match="cannot be read"):
        await deskhand("import", "missing.jsonl", redis_url=other_url)
    assert await other.keys() == []


async def test_the_file_is_private_whole_and_never_replaces_another(closed_office, deskhand, tmp_path):
    await deskhand("export", "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600
    with pytest.raises(SetupError, match="exists"):
        await deskhand("export", "backup")
    with pytest.raises(SetupError, match="cannot be written"):
        await deskhand("export", "no/such/folder")
    with pytest.raises(SetupError, match="Redis cannot be reached"):
        await deskhand("export", "backup2", redis_url=f"unix://{tmp_path}/nothing.sock")
    assert [path.name for path in tmp_path.glob("backup*")] == ["backup"]


async def test_overwriting_must_be_asked_for_keeps_other_tickets_and_reuses_no_number(
    closed_office, deskhand, other, other_url
):
    await file(closed_office.redis, "U1", "from the file")
    await closed_office.redis.xadd("deskhand:audit", {"from": "the file"}, "9-0")
    for title in "replaced", "kept":
        await file(other, "U2", title)
    await other.xadd("deskhand:audit", {"from": "here"}, "10-0")
    await deskhand("export", "backup")
    with pytest.raises(SetupError, match=r"tickets\. Nothing was changed.*--overwrite"):
        await deskhand("import", "backup", redis_url=other_url)
    assert (await listed(other, "U1"), await other.xlen("deskhand:audit")) == ([], 1)

    await deskhand("import", "backup", "--overwrite", redis_url=other_url)
    assert await listed(other, "U1") == [("IT-1001", "from the file")]
    assert await listed(other, "U2") == [("IT-1002", "kept")]
    assert [id for id, _ in await other.xrange("deskhand:audit")] == ["9-0", "10-0"]
    assert await file(other, "U3") == "IT-1003"


async def test_tickets_written_between_the_steps_of_an_export_come_out_whole(
    closed_office, deskhand, other, other_url, monkeypatch
):
    redis, loop, step = closed_office.redis, asyncio.get_running_loop(), snapshot._step
    desk, steps = BuiltinDesk(redis), iter(range(1001, 1005))
    for _ in range(4):
        await file(redis, "U1")

    async def write(number):
        await file(redis, f"U{number}")
        await desk.write_as_staff(
            await desk.ticket(f"IT-{number}"), Caller("U9", "Kim"), str(number), "", status="closed"
        )

    async def busy_step(*arguments):
        found = await step(*arguments)
        if number := next(steps, None):
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(write(number), loop))
        return found

    monkeypatch.setattr(snapshot, "KEYS_AT_ONCE", 2)
    monkeypatch.setattr(snapshot, "_step", busy_step)
    await deskhand("import", input=(await deskhand("export")).stdout_bytes, redis_url=other_url)
    exports = [
        (await deskhand("export", **where)).stdout.splitlines()[1:-1] for where in ({}, {"redis_url": other_url})
    ]
    assert list(map(json.loads, exports[0])) == list(map(json.loads, exports[1]))
    assert await file(other, "U1") == "IT-1009"


async def test_an_action_that_ran_after_the_backup_is_not_sent_again(closed_office, alice, deskhand, monkeypatch):
    office = await closed_office.start()
    card = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    await office.restart(work=False)
    await alice.click(card)
    await deskhand("export", "backup")
    await office.restart()
    await alice.waits_for("Opened IT-1001")
    await office.stop()

    # The tickets stay, as they would in a ticket system elsewhere.
    await office.redis.delete(*[key for key in await office.redis.keys() if ":desk:" not in key])
    await deskhand("import", "backup")
    sent = []
    monkeypatch.setattr(BuiltinDesk, "create", lambda *arguments: sent.append(arguments))
    await office.redis.zadd(
        "deskhand:proposals", dict.fromkeys(await office.redis.zrange("deskhand:proposals", 0, 0), 0)
    )
    await office.start()

    async def done():
        return '"done"' in (await deskhand("audit")).stdout

    await eventually(done)
    assert sent == []


def test_every_key_in_the_source_is_in_the_table():
    source = "\n".join(path.read_text() for package in ("bot", "tools") for path in (ROOT / package).rglob("*.py"))
    families = set(re.findall(r'"deskhand:([a-z-]+)', source))
    table = (ROOT / "bot" / "store" / "keys.py").read_text()
    assert len(families) > 20
    assert families - set(re.findall(r'Kind\("([a-z-]+)', table)) <= {"stops"}  # A channel, not a key.


async def test_a_card_that_was_pressed_after_the_backup_is_not_sent_again(
    closed_office, alice, deskhand, monkeypatch, capfd
):
    office = await closed_office.start()
    card = await office.card_for(alice, "create_ticket", title="Mouse", description="Dead.")
    await deskhand("export", "backup")
    stale = card.snapshot()
    await alice.click(card)
    await alice.waits_for("Opened IT-1001")
    await office.stop()
    await office.redis.delete(*[key for key in await office.redis.keys() if ":desk:" not in key])
    await deskhand("import", "backup")
    monkeypatch.delattr(BuiltinDesk, "create")
    await office.start()
    office.slack.calls.clear()
    await alice.click(stale)
    await eventually(lambda: "Opened IT-1001" in str(office.calls("chat.update")))
    assert "write_unclear" not in capfd.readouterr().err


async def test_overwriting_keeps_notes_that_are_newer_than_the_file(closed_office, deskhand):
    notebook = Notebook(closed_office.redis)
    await notebook.add("U1", "old", "k1")
    await deskhand("export", "backup")
    await notebook.add("U1", "new", "k2")
    await deskhand("import", "backup", "--overwrite")
    assert len(await notebook.notes("U1")) == 2


@pytest.mark.parametrize("command", [["export"], ["forget", "U0123456789"], ["report"]])
async def test_a_folder_that_never_held_data_is_not_taken_for_an_empty_desk(deskhand, tmp_path, command):
    with pytest.raises(SetupError, match="There is no data in"):
        await deskhand(*command, redis_url=None, data_dir=tmp_path / "mistyped")

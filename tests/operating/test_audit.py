"""The audit trail as an operator reads it."""

import csv
import io
import json
import time
import tracemalloc

from bot.approvals.audit import AUDIT, audit_trail
from bot.store.usage import USAGE
from tests.support.people import eventually

FIELDS = {"event": "done", "by": "", "person": "U1", "tool": "close_ticket", "subject": "", "key": "k", "error": ""}


async def record(redis, days_ago, subjects):
    pipe = redis.pipeline()
    for subject in subjects:
        pipe.xadd(AUDIT, FIELDS | {"subject": subject}, f"{int((time.time() - days_ago * 86400) * 1000)}-*")
    await pipe.execute()


async def test_it_says_who_proposed_confirmed_and_was_refused_and_holds_no_text(office, alice, bob, model, deskhand):
    card = await office.card_for(alice, "create_ticket", title="Zebra", description="Zebra")
    forged = alice.click_body(card)
    forged["user"]["id"] = bob.id
    office.expects_refusals = True  # Bob cannot be whispered to in Alice's DM.
    await office.slack.deliver(forged)
    await alice.click(card)
    await alice.waits_for("Opened IT-1001")
    shown = (await deskhand("audit")).stdout
    entries = [json.loads(line) for line in shown.splitlines()]
    assert [(entry["event"], entry["by"]) for entry in entries] == [
        ("pending", alice.id),
        ("refused", bob.id),
        ("confirmed", alice.id),
        ("running", ""),
        ("done", ""),
    ]
    assert (entries[-1]["subject"], len({entry["key"] for entry in entries})) == ("IT-1001", 1)
    assert "Zebra" not in shown
    assert [row["at"] for row in csv.DictReader(io.StringIO((await deskhand("audit", "--csv")).stdout))] == [
        entry["at"] for entry in entries
    ]


async def test_csv_cells_stay_text_in_a_spreadsheet(closed_office, deskhand):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1", '",=1\n=2', "0042", "12e5", "MAR-12"]
    plain = ["IT-1001", "INC0010001", "打印机", ""]
    await record(closed_office.redis, 0, risky + plain)
    rows = csv.DictReader(io.StringIO((await deskhand("audit", "--csv")).stdout))
    assert [row["subject"] for row in rows] == [f"'{cell}" for cell in risky] + plain


async def test_old_records_go_though_nothing_new_is_written_and_only_a_worker_deletes(closed_office, deskhand):
    redis = closed_office.redis
    for days in 400, 300, 2:
        await record(redis, days, [f"IT-{days}"])
    await redis.xadd(USAGE, {"usage": "{}"}, f"{int((time.time() - 91 * 86400) * 1000)}-0")
    assert len((await deskhand("audit")).stdout.splitlines()) == 2
    assert len((await deskhand("audit", "--since", "7d")).stdout.splitlines()) == 1
    assert "AUDIT_DAYS is 1" in (await deskhand("audit", "--since", "7d", audit_days=1)).stderr
    assert await redis.xlen(AUDIT) == 3

    async def trimmed():
        return (await redis.xlen(AUDIT), await redis.xlen(USAGE)) == (2, 0)

    await closed_office.start()
    await eventually(trimmed)


async def test_a_long_trail_is_read_whole_in_little_memory(closed_office):
    await record(closed_office.redis, 1, map(str, range(10_000)))
    tracemalloc.start()
    count = 0
    async for entry in audit_trail(closed_office.redis, 0):
        assert entry.subject == str(count)
        count += 1
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 10_000
    assert peak < 6_000_000  # All at once takes over twice that.

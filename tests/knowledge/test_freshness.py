"""Edits, deletions and restrictions reach every worker, and a failure loses nothing."""

import asyncio

import pytest

from bot.commands.articles_checkup import check_articles
from bot.wiring import articles
from tests.knowledge.stand_ins import PARKING, PAYROLL, Shelf, comes_to_find, found
from tests.support.people import eventually
from tools.knowledge.library import Knowledge
from tools.knowledge.source import Skipped, SourceError
from tools.knowledge.synced import Synced


async def test_files_that_are_added_edited_or_deleted_reach_every_worker(site):
    workers = [await site.worker(), await site.worker()]
    for worker in workers:
        assert await found(worker, "client jam badge") != []
    (site.kb / "vpn.md").unlink()
    (site.kb / "printer.md").write_text("# Printer\n\nChange the toner.")
    (site.kb / "toner.md").write_text("# Toner\n\nOrder toner from the shop.")
    for worker in workers:
        await comes_to_find(worker, "toner", ["toner.md", "printer.md"])
        assert await found(worker, "client jam") == []


async def test_a_remote_source_is_read_once_for_all_workers_and_restarts(site, sources, monkeypatch):
    monkeypatch.setattr(articles, "LOOK_SECONDS", 0.02)
    for worker in await asyncio.gather(*(site.worker(kb_sync_seconds=600) for _ in range(2))):
        await comes_to_find(worker, "salaries", [PAYROLL.source])
    late = await site.worker(kb_sync_seconds=600)
    assert await found(late, "salaries") == [PAYROLL.source]
    assert late.readings[0].skipped == [Skipped("Secret", "it is restricted")]
    assert sources[0].reads == 1


async def test_a_failed_sync_keeps_the_articles_and_a_later_restriction_removes_one(site, sources):
    [wiki], workers = sources, [await site.worker(), await site.worker()]
    await comes_to_find(workers[0], "salaries", [PAYROLL.source])
    wiki.items, reads = None, wiki.reads
    await eventually(lambda: wiki.reads > reads + 1)
    for worker in workers:
        assert await found(worker, "salaries") == [PAYROLL.source]
    wiki.items = [PARKING]
    for worker in workers:
        await comes_to_find(worker, "monthly", [PARKING.source])


async def test_a_source_taken_out_of_the_settings_is_no_longer_served(site, sources):
    async with site.working() as worker:
        await comes_to_find(worker, "salaries", [PAYROLL.source])
    sources[:] = [Shelf([PARKING], "other wiki", remote=True)]
    await comes_to_find(await site.worker(), "monthly", [PARKING.source])


async def test_a_slow_sync_does_not_bring_back_what_a_later_one_saw_restricted(site):
    slow, quick = Shelf([PAYROLL, PARKING]), Shelf([PARKING])
    slow.open.clear()
    syncing = asyncio.create_task(Synced(slow, site.redis, 600).sync())
    await eventually(lambda: slow.reads)
    await Synced(quick, site.redis, 600).sync()
    slow.open.set()
    await syncing
    assert await Synced(quick, site.redis, 600).read() == [PARKING]


async def test_a_copy_that_has_expired_is_no_longer_served(site):
    wiki = Synced(Shelf([PAYROLL]), site.redis, 600)
    knowledge = Knowledge([wiki])
    await wiki.sync()
    await knowledge.load()
    assert await found(knowledge, "salaries") == [PAYROLL.source]
    await site.redis.flushall()
    await knowledge.load()
    assert await found(knowledge, "salaries") == []


async def test_a_broken_source_does_not_hold_up_the_deletions_of_another():
    broken, sound = Shelf([PAYROLL]), Shelf([PARKING])
    knowledge = Knowledge([broken, sound])
    await knowledge.load()
    broken.items, sound.items = None, []
    await knowledge.load()
    assert await found(knowledge, "monthly") == [PAYROLL.source]


async def test_doctor_reads_no_remote_source_and_tells_of_a_failed_sync(site, sources):
    [wiki] = sources
    assert "has not been synced" in (await check_articles(site.settings(), site.redis))[0].text
    assert wiki.reads == 0
    await Synced(wiki, site.redis, 600).sync()
    wiki.items = None
    with pytest.raises(SourceError):
        await Synced(wiki, site.redis, 600).sync()
    assert [finding.text for finding in await check_articles(site.settings(), site.redis)][:3] == [
        "The last sync failed. The shelf fell down.",
        "2 articles from the wiki.",
        "Skipped Secret: it is restricted.",
    ]

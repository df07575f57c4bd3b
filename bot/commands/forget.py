"""`deskhand forget`: erases a person, and says what it kept and why."""

import asyncio
import re
from contextlib import suppress
from dataclasses import asdict

import typer
from redis.asyncio import Redis
from redis.exceptions import ResponseError

from bot.approvals.proposals import Proposals
from bot.commands.operating import operate
from bot.errors import SetupError
from bot.jobs.forgetting.person import Forgotten, forget_person
from bot.queue.jobs import open_jobs
from bot.settings import Settings
from bot.store.connection import Store

ACCOUNT = """\
Erased for {user}:
  DM conversations: {own_conversations}
  Shared conversations, rid of their turns, quotes and any summary: {shared_conversations}
  Messages not yet answered: {messages}
  Cards, after withdrawing any that were waiting: {cards}
  Notes: {notes}
  Usage records, with their feedback and unanswered questions: {usage}
  Their recent questions, cached profile and the incidents that they follow

Kept:
  Tickets ({tickets_kept} in the built-in desk), and what they wrote as staff or as an approver: the company's records.
  The audit trail, for {audit_days} days: it shows who allowed what, by member id, and holds no text.
  Colleagues' own messages and cards, and the answers to those, even where they repeat this person's words.
  Ids of messages, buttons and watched tickets, until they expire: they stop repeats, and hold no text.
  Whatever is in Slack, at the model's provider, in another ticket system or in a backup: it is out of reach."""
OWN_REDIS = "  Old copies in your Redis's own files, until it next rewrites them: BGREWRITEAOF and BGSAVE do that now."


def forget(user: str) -> None:
    if not re.fullmatch(r"[UW][A-Z0-9]{2,}", user):
        raise SetupError(f"{user!r} is not a member id, such as U0123456789. In Slack: their profile, Copy member ID.")

    async def erase(settings: Settings, store: Store) -> Forgotten:
        async with open_jobs(store.url, "quick", 1, settings.lease_seconds) as jobs:
            proposals = Proposals(store.redis, jobs, settings.lease_seconds, settings.audit_days)
            forgotten = await forget_person(store.redis, proposals, user, patience=2 * settings.lease_seconds)
        if not settings.redis_url:
            await _rewrite_files(store.redis)
        typer.echo(ACCOUNT.format(user=user, audit_days=settings.audit_days, **asdict(forgotten)))
        if settings.redis_url:
            typer.echo(OWN_REDIS)
        return forgotten

    if under_way := operate(erase).actions_kept:
        raise SetupError(
            f"Actions of theirs that are still under way were kept: {under_way}. "
            "Run this again once a worker has finished them."
        )


async def _rewrite_files(redis: Redis) -> None:
    """The append-only file holds every past write. A rewrite that began earlier may hold them too."""
    await _rewritten(redis)
    with suppress(ResponseError):  # Another has just begun.
        await redis.bgrewriteaof()
    await _rewritten(redis)


async def _rewritten(redis: Redis) -> None:
    while (state := await redis.info("persistence"))["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"]:  # noqa: ASYNC110
        await asyncio.sleep(0.05)

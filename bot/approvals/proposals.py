"""Proposals in Redis. Each move is one atomic step, audited, and leaves a job owing until the card shows it."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import structlog
from redis.asyncio import Redis

from bot.approvals.audit import audit_entry
from bot.approvals.proposal import Proposal, State
from bot.queue.jobs import Jobs
from bot.store.agenda import Agenda
from bot.store.atomic import Command, Guarded
from bot.store.keys import find

log = structlog.get_logger()

SETTLE = "settle"
KEPT_SECONDS = 30 * 86400

# The id of the last press of this button while that is under way, or else the new one.
_PRESS = """
local last = redis.call('GET', KEYS[1])
local state = last and redis.call('HGET', ARGV[2] .. last, 'state')
if last and (not state or state == 'confirmed' or state == 'running') then return last end
redis.call('SET', KEYS[1], ARGV[1], 'EX', 3600)
return ARGV[1]
"""


class Proposals:
    def __init__(self, redis: Redis, jobs: Jobs, lease: float, audit_days: int) -> None:
        self._redis = redis
        self._jobs = jobs
        self._audit_days = audit_days
        self._agenda = Agenda(redis, "deskhand:proposals", lease)
        self._if_unchanged = Guarded(redis, "version")
        self._press = redis.register_script(_PRESS)

    async def get(self, id: str) -> Proposal | None:
        stored = await self._redis.hget(_key(id), "proposal")
        return Proposal.model_validate_json(stored) if stored else None

    async def waiting_for(self, person: str) -> list[Proposal]:
        """The person's cards that still take a click, oldest first."""
        found = await self._of(person, await self._redis.zrange(_open(person), 0, -1))
        return [proposal for proposal in found if proposal.takes_clicks]

    async def unsettled_of(self, person: str) -> list[Proposal]:
        """Those that a worker has yet to come back to."""
        return await self._of(person, await self._redis.zrange(self._agenda.key, 0, -1))

    async def all_of(self, person: str) -> list[Proposal]:
        """Slow: it reads everybody's."""
        return await self._of(person, {key.split(":")[2] for key in await find(self._redis, "proposal:*")})

    async def erase(self, proposal: Proposal) -> bool:
        """False if it has changed since it was read."""
        id = proposal.id
        erasing = [("DEL", _key(id)), ("ZREM", self._agenda.key, id), ("ZREM", _open(proposal.person), id)]
        return await self._if_unchanged.write(_key(id), proposal.version, erasing)

    async def id_for_press(self, button: str, new_id: str) -> str:
        """A labelled button has no proposal until it is pressed, and repeated presses must share one."""
        return str(await self._press([f"deskhand:pressed:{button}"], [new_id, _key("")]))

    async def add(self, proposal: Proposal) -> None:
        """Stores it, unless its id is taken, and withdraws the cards that it replaces."""
        for older in await self.waiting_for(proposal.person):
            if proposal.replaces(older):
                await self.move(older.id, State.WITHDRAWN)
        await self._save(proposal, {"state": proposal.state}, by=proposal.person)

    async def move(self, id: str, to: State, by: str = "", **changes: Any) -> Proposal | None:
        """The proposal after the move, or None if the move is not open to it (any more)."""
        moved = await self._change(id, lambda proposal: proposal.can_move(to, by), {"state": to, **changes}, by)
        if moved and to is State.WITHDRAWN:
            await self.settle(id)
        return moved

    async def move_try(self, seen: Proposal, to: State, **changes: Any) -> Proposal | None:
        """Moves it only if nothing was sent since `seen`: a worker that was paused must not decide a later try."""

        def allowed(proposal: Proposal) -> bool:
            return proposal.sent_at == seen.sent_at and proposal.can_move(to, by="")

        return await self._change(seen.id, allowed, {"state": to, **changes}, by="")

    async def amend(self, id: str, **changes: Any) -> Proposal | None:
        return await self._change(id, lambda _: True, changes, by="")

    async def refuse(self, proposal: Proposal, by: str) -> None:
        await self._redis.execute_command(*audit_entry(proposal, "refused", by, self._audit_days))  # type: ignore[no-untyped-call]

    async def settle(self, id: str) -> None:
        """Asks a worker to do whatever the proposal's state calls for."""
        await self._jobs.add(SETTLE, id)

    async def settle_due(self) -> None:
        for id in await self._agenda.due():
            await self._jobs.remind(SETTLE, id)

    async def rest(self, id: str, version: int, until: float | None) -> bool:
        """Nothing is owed on this version before `until`, or ever. False if there is a newer version."""
        agenda = self._agenda.key
        command = ("ZADD", agenda, until, id) if until else ("ZREM", agenda, id)
        return await self._if_unchanged.write(_key(id), version, [command])

    async def unchanged(self, proposal: Proposal) -> bool:
        return await self._if_unchanged.write(_key(proposal.id), proposal.version, [])

    async def is_recorded(self, proposal: Proposal) -> bool:
        """Its conversation has heard of this outcome. The inbox remembers that for a day, and a card lasts longer."""
        return bool(await self._redis.exists(_recorded(proposal)))

    async def second_look(self, proposal: Proposal, after: float) -> float | None:
        """When this version's one further look is due. None once that time has come."""
        key, due = f"{_key(proposal.id)}:look:{proposal.version}", time.time() + after
        due = float(await self._redis.set(key, due, nx=True, get=True, ex=KEPT_SECONDS) or due)
        return due if due > time.time() else None

    async def _of(self, person: str, ids: Iterable[object]) -> list[Proposal]:
        return [proposal for id in ids if (proposal := await self.get(str(id))) and proposal.person == person]

    async def _change(
        self, id: str, allowed: Callable[[Proposal], bool], changes: dict[str, Any], by: str
    ) -> Proposal | None:
        while (proposal := await self.get(id)) and allowed(proposal):
            if saved := await self._save(proposal, changes, by):
                return saved
        return None

    async def _save(self, old: Proposal, changes: dict[str, Any], by: str) -> Proposal | None:
        has_failed = old.has_failed or changes.get("state") is State.FAILED
        new = old.model_copy(update={**changes, "has_failed": has_failed, "version": old.version + 1})
        due = new.expires_at if new.state is State.PENDING and not new.card_owed else self._agenda.soon()
        commands: list[Command] = [
            ("HSET", _key(new.id), "version", new.version, "state", new.state, "proposal", new.model_dump_json()),
            ("EXPIRE", _key(new.id), KEPT_SECONDS),
            ("ZADD", self._agenda.key, due, new.id),
            ("ZADD", _open(new.person), new.expires_at, new.id)
            if new.takes_clicks
            else ("ZREM", _open(new.person), new.id),
            ("EXPIRE", _open(new.person), KEPT_SECONDS),
        ]
        if "state" in changes:
            commands.append(audit_entry(new, new.state, by, self._audit_days))
        if not await self._if_unchanged.write(_key(old.id), old.version, commands):
            return None
        if "state" in changes:
            log.info("card", key=new.id, tool=new.tool, state=new.state, person=new.person)
        return new


def marking_recorded(proposal: Proposal) -> Command:
    return ("SET", _recorded(proposal), 1, "EX", KEPT_SECONDS)


def _recorded(proposal: Proposal) -> str:
    return f"deskhand:outcome:{proposal.outcome_id}"


def _key(id: str) -> str:
    return f"deskhand:proposal:{id}"


def _open(person: str) -> str:
    return f"deskhand:person:{person}:proposals"

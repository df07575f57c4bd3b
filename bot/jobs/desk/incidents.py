"""Incidents in Redis: what staff have said of each, and who wants to hear more."""

import time
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.jobs.desk.staff import Staff
from bot.store.agenda import Agenda
from tools.registry import Caller, Key, ToolError, tool
from tools.tickets.tools import Text, Title

OPEN = "deskhand:incidents:open"
FOLLOWER = "follower:"
RESOLVED_SECONDS = 30 * 86400
COUNT_SHOWN_AFTER = 2  # So that a rush of presses costs one edit of the staff's card.


class Bulletin(BaseModel):
    """One thing that staff said: the declaration, an update, or the resolution."""

    key: str
    at: float
    message: str
    resolves: bool = False


@dataclass(frozen=True)
class Incident:
    id: str
    title: str
    said: list[Bulletin]
    followers: dict[str, float]
    """Up to when each has been told."""

    @property
    def message(self) -> str:
        return self.said[-1].message

    @property
    def resolved(self) -> bool:
        return any(bulletin.resolves for bulletin in self.said)


@dataclass(frozen=True)
class Incidents:
    redis: Redis
    agenda: Agenda

    async def open(self) -> list[Incident]:
        found = [await self.get(str(id)) for id in await self.redis.zrange(OPEN, 0, -1)]
        return [incident for incident in found if incident]

    async def get(self, id: str) -> Incident | None:
        held: dict[Any, Any] = await self.redis.hgetall(_key(id))
        if "title" not in held:
            return None
        said = [Bulletin.model_validate_json(value) for name, value in held.items() if name.startswith("said:")]
        followers = {name.removeprefix(FOLLOWER): float(at) for name, at in held.items() if name.startswith(FOLLOWER)}
        return Incident(id, held["title"], sorted(said, key=lambda bulletin: bulletin.at), followers)

    async def say(self, id: str, title: str, bulletin: Bulletin) -> None:
        pipe = self.redis.pipeline()
        pipe.hset(_key(id), "title", title)
        pipe.hsetnx(_key(id), f"said:{bulletin.key}", bulletin.model_dump_json())
        pipe.zadd(self.agenda.key, {id: bulletin.at})
        if bulletin.resolves:
            pipe.zrem(OPEN, id)
            pipe.expire(_key(id), RESOLVED_SECONDS)
        elif bulletin.key == id:
            pipe.zadd(OPEN, {id: bulletin.at})
        await pipe.execute()

    async def follow(self, incident: Incident, user: str, heard: int) -> None:
        """They get whatever was said after the `heard` bulletins that they saw, even if it is over by now."""
        known = incident.said[heard - 1]
        pipe = self.redis.pipeline()
        pipe.hsetnx(_key(incident.id), FOLLOWER + user, repr(known.at))
        pipe.zadd(self.agenda.key, {incident.id: time.time() + COUNT_SHOWN_AFTER}, lt=True)
        await pipe.execute()

    async def told(self, id: str, user: str, until: float) -> None:
        await self.redis.hset(_key(id), FOLLOWER + user, repr(until))


def _key(id: str) -> str:
    return f"deskhand:incident:{id}"


async def _existing(incidents: Incidents, id: str, *, still_open: bool) -> Incident:
    incident = await incidents.get(id)
    if incident is None or (still_open and incident.resolved):
        raise ToolError("not_found", "That incident is over.", "incident_over")
    return incident


async def _add(incidents: Incidents, id: str, key: Key, message: str, *, resolves: bool = False) -> None:
    title = (await _existing(incidents, id, still_open=True)).title
    await incidents.say(id, title, Bulletin(key=key, at=time.time(), message=message, resolves=resolves))


async def _declared(incidents: Incidents, key: Key) -> bool | None:
    return True if await incidents.get(key) else None


async def _said(incidents: Incidents, key: Key, incident: str) -> bool | None:
    found = await incidents.get(incident)
    return True if found and any(bulletin.key == key for bulletin in found.said) else None


async def _followed(incidents: Incidents, caller: Caller, incident: str) -> bool | None:
    found = await incidents.get(incident.partition(" ")[0])
    return True if found and caller.id in found.followers else None


@tool(look_up=_declared)
async def declare_incident(
    incidents: Incidents, staff: Staff, caller: Caller, key: Key, title: Title, message: Text
) -> None:
    await staff.require(caller)
    await incidents.say(key, title, Bulletin(key=key, at=time.time(), message=message))


@tool(look_up=_said)
async def update_incident(
    incidents: Incidents, staff: Staff, caller: Caller, key: Key, incident: str, message: Text
) -> None:
    await staff.require(caller)
    await _add(incidents, incident, key, message)


@tool(look_up=_said)
async def resolve_incident(
    incidents: Incidents, staff: Staff, caller: Caller, key: Key, incident: str, message: Text
) -> None:
    await staff.require(caller)
    await _add(incidents, incident, key, message, resolves=True)


@tool(look_up=_followed)
async def follow_incident(incidents: Incidents, caller: Caller, incident: str) -> None:
    id, heard = incident.split(" ")
    await incidents.follow(await _existing(incidents, id, still_open=False), caller.id, int(heard))


INCIDENT_TOOLS = [declare_incident, update_incident, resolve_incident, follow_incident]

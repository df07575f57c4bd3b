"""Takes a person out of the stored conversations. Each write waits until no turn has that one in hand."""

import asyncio
import time
from collections.abc import Collection
from dataclasses import dataclass
from uuid import uuid4

from redis.asyncio import Redis

from bot.agent.history import Conversation, history_key
from bot.queue.inbox import taken_key
from bot.slack.identity import dm_key
from bot.slack.threads import askers_key, latest_key
from bot.store.keys import find

POLL_SECONDS = 0.05

# A turn in flight has the old history in hand, and would write it back. So either the lane is idle, or its worker
# loses the lease, and the turn is run again from the new history, with no strike against it.
_REPLACE = """
local history, taken = unpack(KEYS)
local old, new, impatient = unpack(ARGV)
if redis.call('GET', history) ~= old then return 0 end
if redis.call('HEXISTS', taken, 'items') == 1 then
  if impatient == '0' then return 0 end
  redis.call('HSET', taken, 'epoch', 'nobody')
  redis.call('HINCRBY', taken, 'forgiven', 1)
end
if new == '' then redis.call('DEL', history) else redis.call('SET', history, new, 'KEEPTTL') end
return 1
"""


@dataclass(frozen=True)
class Erased:
    own: set[str]
    shared: set[str]


@dataclass(frozen=True)
class Conversations:
    redis: Redis
    person: str
    patience: float

    async def erase(self, took_part: Collection[str]) -> Erased:
        """`took_part` names conversations that are known to have heard from them, whatever turns are left."""
        redis, erased = self.redis, Erased(set(), set())
        dms = await self._dms(took_part)
        deadline = time.monotonic() + self.patience
        # A colleague's turn can move, with a copy of a thread's history, until that thread has been dealt with.
        for in_dms in False, True:
            for id in await self._ids():
                if _dm_of(id) in dms and in_dms:
                    await self._replace(id, deadline, own=True, took_part=True)
                    erased.own.add(id)
                elif (":moved:" in id) if in_dms else not _dm_of(id):
                    asked = await redis.hexists(askers_key(id), self.person)
                    if await self._replace(id, deadline, own=False, took_part=asked or id in took_part):
                        erased.shared.add(id)
                    await redis.hdel(askers_key(id), self.person)
        for dm in dms:
            await redis.delete(latest_key(dm), *await find(redis, f"thread:{dm}:*"))
        return erased

    async def _ids(self) -> list[str]:
        return [key.removeprefix(history_key("")) for key in await find(self.redis, "history:*")]

    async def _dms(self, took_part: Collection[str]) -> set[str]:
        """Found in what is stored, since Slack will not open a DM with someone who has left."""
        dms = {_dm_of(id) for id in took_part} | {str(await self.redis.get(dm_key(self.person)) or "")}
        for id in await self._ids():
            if _dm_of(id) and _dm_of(id) not in dms and ":moved:" not in id:
                conversation = Conversation.model_validate_json(await self.redis.get(history_key(id)) or "{}")
                dms |= {_dm_of(id) for turn in conversation.turns if turn.person == self.person}
        return dms - {""}

    async def _replace(self, id: str, deadline: float, *, own: bool, took_part: bool) -> bool:
        """Whether there was anything to take out."""
        keys = [history_key(id), taken_key(_dm_of(id) or id)]
        while stored := await self.redis.get(keys[0]):
            new = ""
            if not own:
                conversation = Conversation.model_validate_json(stored)
                if (rest := _without(conversation, self.person, took_part)) is None:
                    return False
                new = rest.model_dump_json(exclude_defaults=True)
            if await self.redis.register_script(_REPLACE)(keys, [stored, new, int(time.monotonic() > deadline)]):
                return True
            await asyncio.sleep(POLL_SECONDS)
        return False


def _without(conversation: Conversation, person: str, took_part: bool) -> Conversation | None:
    """None if it can hold nothing of theirs. Nothing records which words of a summary or a topic were whose."""
    turns = [turn for turn in conversation.turns if person not in (turn.person, *turn.others)]
    if not (took_part or person in conversation.people):
        return None
    left = "\n".join(message.text for turn in turns for message in turn.messages)
    rest = conversation.model_copy(
        update={
            "turns": turns,
            "summary": "",
            "people": conversation.people - {person},
            "topic": conversation.topic if conversation.topic in left else "",
            "links": [link for link in conversation.links if link in left],
            "tickets": [
                id for id in conversation.tickets if id in conversation.discussed or id.rpartition("-")[2] in left
            ],
        }
    )
    if rest == conversation and not conversation.folded:
        return None
    # A summary that is being written then finds none of its turns, and is dropped. It never takes in the latest.
    for turn in turns:
        if turn is not conversation.turns[-1]:
            turn.id = uuid4().hex[:8]
    return rest


def _dm_of(conversation: str) -> str:
    """Empty for a shared thread."""
    return conversation.partition(":")[0] if conversation.startswith("D") else ""

"""A person's unfinished work, which would write their words back: their waiting messages and their cards."""

import asyncio
import json
import time
from dataclasses import dataclass

from redis.asyncio import Redis

from bot.approvals.proposal import UNDER_WAY, State
from bot.approvals.proposals import Proposals
from bot.queue.inbox import LANES, taken_key, waiting_key
from bot.store.atomic import Guarded

POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Work:
    redis: Redis
    proposals: Proposals
    person: str

    async def wind_up(self, patience: float) -> None:
        """Takes back their waiting cards, and gives the workers time to show that and to finish their answers."""
        deadline = time.monotonic() + patience
        while True:
            for card in await self.proposals.waiting_for(self.person):
                await self.proposals.move(card.id, State.CANCELLED if card.state is State.AWAITING else State.WITHDRAWN)
                await self.proposals.settle(card.id)
            owed = await self.proposals.unsettled_of(self.person)
            if not (owed or await self._items()) or time.monotonic() > deadline:
                return
            await asyncio.sleep(POLL_SECONDS)

    async def drop_messages(self) -> int:
        """Those that no worker got to. A worker that has one in hand can write nothing more."""
        items = await self._items()
        for lane, item, batch in items:
            if batch:
                taken = taken_key(lane)
                await Guarded(self.redis, "id").write(taken, batch, [("DEL", taken)])
            else:
                await self.redis.zrem(waiting_key(lane), item)
        return sum(json.loads(_body(item))["kind"] == "said" for _, item, _ in items)

    async def erase_cards(self) -> tuple[int, int]:
        """How many were erased, and how many were not: a write that may be on its way must be seen to its end."""
        cards = await self.proposals.all_of(self.person)
        erased = sum([await self.proposals.erase(card) for card in cards if card.state not in UNDER_WAY])
        return erased, len(cards) - erased

    async def _items(self) -> list[tuple[str, str, str]]:
        """Each with its lane, and its batch if it has been taken."""
        found = []
        for lane in map(str, await self.redis.zrange(LANES, 0, -1)):
            pipe = self.redis.pipeline()
            pipe.zrange(waiting_key(lane), 0, -1)
            pipe.hmget(taken_key(lane), ["id", "items"])
            waiting, (batch, taken) = await pipe.execute()
            found += [(lane, item, "") for item in waiting]
            found += [(lane, item, batch) for item in json.loads(taken or "[]")]
        return [(lane, item, batch) for lane, item, batch in found if self._is_theirs(item)]

    def _is_theirs(self, item: str) -> bool:
        """A summary may be of anybody's words, and a conversation can do without it."""
        match json.loads(_body(item)):
            case {"user": person} | {"proposal": {"person": person}}:
                return bool(person == self.person)
            case {"kind": "summary"}:
                return True
        return False


def _body(item: str) -> str:
    return item.split(" ", 2)[2]

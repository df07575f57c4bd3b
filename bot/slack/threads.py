"""Which threads the bot follows, and which conversation a DM belongs to."""

from redis.asyncio import Redis

from bot.slack.payloads import Said
from bot.slack.place import Place
from bot.store.atomic import Command

DM_GAP_SECONDS = 15 * 60
OVERTAKING_SECONDS = 15 * 60  # Slack's last retry comes after about six minutes.

# Fields: each asker, `since` the first mention, `quiet` from when someone else spoke, `unheard` a reply that
# came before any mention. Times are message times, so that late or repeated deliveries decide alike.
_FOLLOW = """
local user, ts, mentioned, kept, briefly = unpack(ARGV)
local since, quiet, unheard, asker = unpack(redis.call('HMGET', KEYS[1], 'since', 'quiet', 'unheard', user))
if mentioned == '1' then
  redis.call('HSET', KEYS[1], user, 1, 'since', since and since < ts and since or ts)
  redis.call('EXPIRE', KEYS[1], kept)
  return unheard and unheard > ts and 'overtaken' or 'ours'
end
if not since or not asker then
  if not unheard or unheard < ts then redis.call('HSET', KEYS[1], 'unheard', ts) end
  if not since then
    redis.call('EXPIRE', KEYS[1], briefly)
  elseif ts > since and (not quiet or ts < quiet) then
    redis.call('HSET', KEYS[1], 'quiet', ts)
  end
  return 'theirs'
end
if ts < since or (quiet and quiet < ts) then return 'theirs' end
redis.call('EXPIRE', KEYS[1], kept)
return 'ours'
"""


class Threads:
    def __init__(self, redis: Redis, days: int) -> None:
        self._redis = redis
        self._seconds = days * 86400
        self._follow = redis.register_script(_FOLLOW)

    async def for_us(self, said: Said) -> Said | None:
        """Whoever mentioned the bot in a thread is followed there, until somebody else joins in."""
        if not said.place.shared:
            return said
        if said.starts_thread and said.to != "bot":
            return None
        verdict = await self._follow(
            [f"deskhand:thread:{said.place.lane}:askers"],
            [said.user, said.ts, int(said.to == "bot"), self._seconds, OVERTAKING_SECONDS],
        )
        if verdict == "theirs" or said.to == "others":
            return None
        return said.model_copy(update={"overtaken": True}) if verdict == "overtaken" else said

    async def conversation_of(self, said: Said) -> str:
        """A thread is a conversation, but a new DM soon after the last one carries that one on."""
        place = said.place
        if said.moved_from:
            return said.conversation_copy
        if place.shared:
            return place.lane
        joined, latest = await self._redis.mget(_joined(place), _latest(place))
        if not joined and latest and said.starts_thread:
            at, conversation = str(latest).split(" ")
            joined = conversation if float(said.ts) - float(at) <= DM_GAP_SECONDS else None
        return str(joined or f"{place.channel}:{place.thread}")

    def joining(self, places: list[Place], conversation: str, ts: str) -> list[Command]:
        """The writes that make these DM threads part of a conversation, and it the DM's latest."""
        if places[0].shared:
            return []
        return [
            ("SET", _latest(places[0]), f"{ts} {conversation}", "EX", self._seconds),
            *(("SET", _joined(place), conversation, "EX", self._seconds) for place in places),
        ]


def _joined(place: Place) -> str:
    return f"deskhand:thread:{place.channel}:{place.thread}:conversation"


def _latest(place: Place) -> str:
    return f"deskhand:dm:{place.channel}:latest"

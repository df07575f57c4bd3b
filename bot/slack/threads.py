"""Which threads the bot follows, and which conversation a DM belongs to."""

from redis.asyncio import Redis

from bot.slack.payloads import Said
from bot.slack.place import Place
from bot.store.atomic import Command

DM_GAP_SECONDS = 15 * 60
OVERTAKING_SECONDS = 15 * 60  # Slack's last retry comes after about six minutes.

# Fields: each asker; `since` the first mention and `latest` the last; `aside` when an asker turned to a colleague;
# `quiet` when someone else first spoke; `unheard` a reply that was passed over. These are message times, so that
# late or repeated deliveries decide alike.
_FOLLOW = """
local user, ts, to, kept, briefly = unpack(ARGV)
local since, latest, aside, quiet, unheard, asker =
  unpack(redis.call('HMGET', KEYS[1], 'since', 'latest', 'aside', 'quiet', 'unheard', user))
local function keep(field, old, is_better)
  if not old or is_better then redis.call('HSET', KEYS[1], field, ts) end
end
if to == 'bot' then
  keep(user)
  keep('since', since, since and ts < since)
  keep('latest', latest, latest and ts > latest)
  redis.call('EXPIRE', KEYS[1], kept)
  return unheard and unheard > ts and 'overtaken' or 'ours'
end
if not asker then
  keep('unheard', unheard, unheard and ts > unheard)
  if not since then redis.call('EXPIRE', KEYS[1], briefly) end
  if since and ts > since then keep('quiet', quiet, quiet and ts < quiet) end
  return 'theirs'
end
if to == 'others' then
  keep('aside', aside, aside and ts > aside)
  return 'theirs'
end
if ts < since then
  keep('unheard', unheard, unheard and ts > unheard)
  return 'theirs'
end
if (quiet and quiet < ts) or (aside and latest < aside and aside < ts) then return 'theirs' end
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
            [askers_key(said.place.lane)],
            [said.user, said.ts, said.to, self._seconds, OVERTAKING_SECONDS],
        )
        if verdict == "theirs":
            return None
        return said.model_copy(update={"overtaken": True}) if verdict == "overtaken" else said

    async def conversation_of(self, said: Said) -> str:
        """A thread is a conversation, but a new DM soon after the last one carries that one on."""
        place = said.place
        if said.moved_from:
            return said.conversation_copy
        if place.shared:
            return place.lane
        joined, latest = await self._redis.mget(_joined(place), latest_key(place.channel))
        if not joined and latest and said.starts_thread:
            at, conversation = str(latest).split(" ")
            joined = conversation if float(said.ts) - float(at) <= DM_GAP_SECONDS else None
        return str(joined or f"{place.channel}:{place.thread}")

    async def conversation_at(self, place: Place) -> str:
        return str(await self._redis.get(_joined(place)) or f"{place.channel}:{place.thread}")

    def joining(self, places: list[Place], conversation: str, ts: str) -> list[Command]:
        """The writes that make these DM threads part of a conversation, and it the DM's latest."""
        if places[0].shared:
            return []
        return [
            ("SET", latest_key(places[0].channel), f"{ts} {conversation}", "EX", self._seconds),
            *(("SET", _joined(place), conversation, "EX", self._seconds) for place in places),
        ]


def _joined(place: Place) -> str:
    return f"deskhand:thread:{place.channel}:{place.thread}:conversation"


def latest_key(dm: str) -> str:
    return f"deskhand:dm:{dm}:latest"


def askers_key(lane: str) -> str:
    return f"deskhand:thread:{lane}:askers"

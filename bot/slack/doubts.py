"""Messages that may yet turn up twice, because a call that got no answer can still land. Each gets a later look."""

from dataclasses import dataclass

from redis.asyncio import Redis

from bot.slack.place import Place
from bot.store.agenda import Agenda

KEPT_SECONDS = 86400

_NOTE = """
redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
if ARGV[3] ~= '' then redis.call('SET', KEYS[2], ARGV[3], 'NX', 'EX', ARGV[4]) end
return redis.call('GET', KEYS[2])
"""


@dataclass(frozen=True)
class Doubt:
    place: Place
    marker: str
    streamed: bool = False
    """A stream may be left open there, or the thread's status left at working."""

    def __str__(self) -> str:
        return f"{self.place} {int(self.streamed)} {self.marker}"

    @classmethod
    def parse(cls, text: str) -> "Doubt":
        place, streamed, marker = text.split(" ", 2)
        return cls(Place.parse(place), marker, streamed == "1")


class Doubts:
    def __init__(self, redis: Redis, settle_seconds: float) -> None:
        self.agenda = Agenda(redis, "deskhand:doubts", settle_seconds)
        self._redis = redis
        self._note = redis.register_script(_NOTE)

    async def note(self, doubt: Doubt, ts: str = "") -> str:
        """Returns the copy that is to stay. It is the first one noted, so that rival workers agree."""
        keys = [self.agenda.key, _keeper(doubt)]
        return str(await self._note(keys, [self.agenda.soon(), str(doubt), ts, KEPT_SECONDS]) or "")

    async def recall(self, doubt: Doubt) -> tuple[str, float | None]:
        """The copy that is to stay, and the doubt's time on the agenda."""
        due = await self._redis.zscore(self.agenda.key, str(doubt))
        return str(await self._redis.get(_keeper(doubt)) or ""), due

    async def forget_keeper(self, doubt: Doubt) -> None:
        await self._redis.delete(_keeper(doubt))


def _keeper(doubt: Doubt) -> str:
    return f"deskhand:doubt:{doubt.place.channel}:{doubt.marker}"

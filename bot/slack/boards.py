"""Messages outside any turn that are posted once and then kept up to date, such as a ticket's card for staff."""

from contextlib import suppress
from dataclasses import dataclass

from redis.asyncio import Redis

from bot.slack.api import SlackRefused
from bot.slack.doubts import Doubt
from bot.slack.place import Place
from bot.slack.posts import Post, Posts

KEPT_SECONDS = 400 * 86400
POSTING = "?"


@dataclass(frozen=True)
class Boards:
    """A message is known by its channel and marker. Only one worker at a time may show a given one."""

    redis: Redis
    posts: Posts

    async def show(self, place: Place, post: Post, *, update: bool = True) -> str:
        key = _key(place, post.marker)
        known = await self.redis.set(key, POSTING, nx=True, get=True, ex=KEPT_SECONDS)
        if known == POSTING:
            ts = await self.posts.show(place, post)
        elif known is not None and await self._stands(place, str(known), post, update):
            ts = str(known)
        else:
            ts = await self.posts.post(place, post)
        await self.redis.set(key, ts, ex=KEPT_SECONDS)
        return ts

    async def expect(self, place: Place, marker: str) -> None:
        """Somebody else's post of it may have got through, so it is looked for before it is shown."""
        await self.redis.set(_key(place, marker), POSTING, ex=KEPT_SECONDS)

    async def tried(self, place: Place, marker: str) -> bool:
        """It may be there: this holds from the moment that a post is tried."""
        return bool(await self.redis.exists(_key(place, marker)))

    async def posted(self, place: Place, marker: str) -> bool:
        return await self.redis.get(_key(place, marker)) not in (None, POSTING)

    async def _stands(self, place: Place, ts: str, post: Post, update: bool) -> bool:
        with suppress(SlackRefused):
            if update:
                await self.posts.update(place, ts, post)
            return True
        await self.posts.doubts.forget_keeper(Doubt(place, post.marker))  # Somebody deleted it.
        await self.redis.set(_key(place, post.marker), POSTING, ex=KEPT_SECONDS)
        return False


def _key(place: Place, marker: str) -> str:
    return f"deskhand:board:{place.channel}:{marker}"

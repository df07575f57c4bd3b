"""What the desk was used for: the record behind `deskhand report`."""

from collections.abc import AsyncIterator
from typing import Literal

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.store import streams
from bot.store.atomic import Command

USAGE = "deskhand:usage"
KEPT_DAYS = 90


class Usage(BaseModel):
    kind: Literal["turn", "feedback", "ticket"]
    conversation: str
    person: str
    turn: str = ""
    outcome: str = ""
    """A turn's outcome as in the logs, or feedback's `helpful` or `unhelpful`."""
    tokens: int = 0
    articles: dict[str, str] = {}
    """The title of each article that was cited, by its source."""
    unanswered: str = ""
    """The question, if the articles did not answer it."""

    def recording(self) -> Command:
        return streams.appending(USAGE, {"usage": self.model_dump_json(exclude_defaults=True)}, KEPT_DAYS)


async def usage_between(redis: Redis, since: float, until: float | None = None) -> AsyncIterator[Usage]:
    async for page in streams.pages(redis, USAGE, since, until):
        for fields in page.values():
            yield _read(fields)


async def erase_usage(redis: Redis, person: str) -> None:
    def others(held: streams.Page) -> streams.Page:
        return {id: fields for id, fields in held.items() if _read(fields).person != person}

    await streams.rewrite(redis, USAGE, others)


def _read(fields: streams.Fields) -> Usage:
    return Usage.model_validate_json(fields["usage"])

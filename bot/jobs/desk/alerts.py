"""Tells staff, once and with no names, when several people ask much the same thing within minutes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from redis.asyncio import Redis

from bot.jobs.desk.incidents import Incidents
from bot.jobs.desk.staff import Staff
from bot.slack import blocks
from bot.slack.buttons import press
from bot.slack.posts import Post
from bot.slack.words import Languages
from bot.store.atomic import Command
from tools.likeness import Crowd, Likeness

ASKED, ALERTED = "deskhand:alerts:asked", "deskhand:alerts:raised"
WINDOW_SECONDS = 600
LEAST_PEOPLE = 4
MOST_QUESTIONS = 500


@dataclass(frozen=True)
class Alerts:
    redis: Redis
    staff: Staff
    incidents: Incidents
    likeness: Likeness
    languages: Languages

    def noting(self, person: str, question: str, ts: str) -> list[Command]:
        if not self.staff.channel or not question or self.languages.typed(question).name not in ("", "status"):
            return []
        return [
            ("ZADD", ASKED, ts, f"{person} {ts} {question}"),
            ("ZREMRANGEBYSCORE", ASKED, "-inf", float(ts) - WINDOW_SECONDS),
            ("EXPIRE", ASKED, WINDOW_SECONDS),
        ]

    async def look(self) -> None:
        await self._welcome()
        rows = [str(row).split(" ", 2) for row in await self.redis.zrange(ASKED, -MOST_QUESTIONS, -1)]
        if len(rows) < LEAST_PEOPLE:
            return
        raised = set(await self.redis.zrange(ALERTED, 0, -1))
        for crowd in await self.likeness.crowds([(person, text) for person, _, text in rows], LEAST_PEOPLE):
            _, times, questions = zip(*(rows[at] for at in crowd.members), strict=True)
            # A crowd that shares a question with an earlier one is that crowd, grown.
            if raised.intersection(times) or await self._alert(crowd, min(times), questions):
                pipe = self.redis.pipeline()
                pipe.zadd(ALERTED, dict.fromkeys(times, time.time()))
                pipe.zremrangebyscore(ALERTED, "-inf", time.time() - 2 * WINDOW_SECONDS)
                pipe.expire(ALERTED, 2 * WINDOW_SECONDS)
                await pipe.execute()

    async def _welcome(self) -> None:
        """It gives staff the button before there is any alert."""
        if not await self.staff.posted("welcome") and await self.staff.reachable():
            await self.staff.show(self._post("welcome", self.staff.words("staff.welcome"), ""))

    async def _alert(self, crowd: Crowd, id: str, questions: Sequence[str]) -> bool:
        """Whether staff now know of it."""
        declared = [(incident.title, incident.message) for incident in await self.incidents.open()]
        topic = " ".join(crowd.words)[:100]
        for text in [topic, *questions] if declared else []:
            if await self.likeness.incident_for(text, declared) is not None:
                return True
        if not await self.staff.reachable():
            return False
        text = self.staff.words("incident.alert", count=crowd.people, topic=topic).rstrip(":： ")
        await self.staff.show(self._post(f"alert-{id}", text, topic), update=False)
        return True

    def _post(self, marker: str, text: str, title: str) -> Post:
        button = press(self.staff.words, "declare_incident", title)
        return Post(marker, text, [*blocks.sections(text), blocks.actions(button)])

"""The recurring care of the records: drops those past their age, and posts last week's report to staff once."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from redis.asyncio import Redis

from bot.approvals.audit import AUDIT
from bot.jobs.desk.report import report_on
from bot.jobs.desk.report_text import paragraphs
from bot.jobs.desk.staff import Staff
from bot.slack import blocks
from bot.slack.posts import Post
from bot.store import streams
from bot.store.usage import KEPT_DAYS, USAGE, usage_between
from tools.likeness import Likeness

WEEK = timedelta(weeks=1)


@dataclass(frozen=True)
class Records:
    redis: Redis
    staff: Staff
    likeness: Likeness
    audit_days: int

    async def tend(self) -> None:
        # Each write trims too, but a quiet desk makes none.
        await streams.trim(self.redis, AUDIT, self.audit_days)
        await streams.trim(self.redis, USAGE, KEPT_DAYS)
        if self.staff.channel:
            await self._post_last_week()

    async def _post_last_week(self) -> None:
        year, week, _ = datetime.now(UTC).isocalendar()
        monday = datetime.fromisocalendar(year, week, 1).replace(tzinfo=UTC)
        since, until = (monday - WEEK).timestamp(), monday.timestamp()
        marker = f"report-{monday:%F}"
        if await self.staff.posted(marker) or await anext(usage_between(self.redis, since, until), None) is None:
            return
        if await self.staff.reachable():
            words, report = self.staff.words, await report_on(self.redis, self.likeness, since, until)
            body = [block for paragraph in paragraphs(report, words) for block in blocks.sections(paragraph)]
            post = Post(marker, words("report.weekly"), [blocks.header(words("report.weekly")), *body])
            await self.staff.show(post, update=False)

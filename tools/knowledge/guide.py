"""Articles from Zendesk Guide: those that are published, and open to everyone or to a segment of all employees."""

import asyncio
from collections.abc import Sequence

from pydantic import BaseModel

from tools.findings import Finding
from tools.http import Http
from tools.knowledge.formats.html import parse, to_markdown
from tools.knowledge.remote import calling, converted
from tools.knowledge.source import Article, Skipped, SourceError
from tools.zendesk_pages import pages

VENDOR = "Zendesk Guide"
API = "/api/v2/help_center"


class Entry(BaseModel, frozen=True):
    id: int
    title: str
    html_url: str
    body: str | None = None
    draft: bool | None = None
    user_segment_id: int | None = None
    user_segment_ids: tuple[int, ...] | None = None
    """Only some plans have it, and there `user_segment_id` alone can be null for a restricted article."""


class Segment(BaseModel):
    id: int
    user_type: str


class Entries(BaseModel):
    articles: list[Entry]


class Segments(BaseModel):
    user_segments: list[Segment]


class User(BaseModel):
    id: int | None


class Me(BaseModel):
    user: User


class Guide:
    remote = True

    def __init__(self, http: Http, locales: Sequence[str], segments: Sequence[int] = ()) -> None:
        self._http = http
        self._locales = sorted({locale.lower() for locale in locales})
        self._segments = frozenset(segments)
        self._converted: dict[Entry, Article | Skipped] = {}
        choice = ", ".join([*self._locales, *(f"segment {id}" for id in sorted(self._segments))])
        self.name = f"{VENDOR} at {http.base_url} ({choice})"

    async def read(self) -> list[Article | Skipped]:
        with calling(VENDOR):
            admitted = await self._admitted()
            # Keyed, since an article that moves during the listing can come twice.
            entries = {(locale, e.id): e for locale in self._locales for e in await self._entries(locale)}
        shown, kept_out = [], []
        for (locale, id), entry in entries.items():
            if entry.draft:
                continue
            if cause := _why_not(entry, admitted):  # Named by number: its own address spells out its title.
                kept_out.append(Skipped(f"{self._http.base_url}/hc/{locale}/articles/{id}", cause))
            else:
                shown.append(entry)
        self._converted = {e: self._converted.get(e) or await asyncio.to_thread(_convert, e) for e in shown}
        return [*self._converted.values(), *kept_out]

    async def check(self) -> list[Finding]:
        try:
            with calling(VENDOR):
                # Zendesk answers a caller that it does not know with 200, and shows it the public articles.
                if Me.model_validate(await self._http.get("/api/v2/users/me")).user.id is None:
                    raise SourceError(f"{VENDOR} takes Deskhand for an anonymous visitor.")
                admitted = await self._admitted()
                findings = [await self._check_locale(locale, admitted) for locale in self._locales]
        except SourceError as error:
            fix = "Check ZENDESK_URL, ZENDESK_CLIENT_ID, ZENDESK_CLIENT_SECRET and GUIDE_LOCALES."
            return [Finding("fault", str(error), fix)]
        return findings + [
            Finding("fault", f"Guide's segment {id} is for staff, or does not exist.", "Take it out of GUIDE_SEGMENTS.")
            for id in sorted(self._segments - admitted)
        ]

    async def _check_locale(self, locale: str, admitted: frozenset[int]) -> Finding:
        first = Entries.model_validate(await anext(pages(self._http, f"{API}/{locale}/articles"))).articles
        causes = [_why_not(entry, admitted) for entry in first if not entry.draft]
        if None in causes:
            return Finding("ok", f"{VENDOR} has articles in {locale} that every employee may read.")
        if not causes:
            return Finding("warning", f"{VENDOR} shows no published articles in {locale}.", "Check GUIDE_LOCALES.")
        return Finding(
            "warning",
            f"The first articles of {VENDOR} in {locale} all stay out, one because {causes[0]}.",
            "If a segment holds every employee, add its id to GUIDE_SEGMENTS.",
        )

    async def _admitted(self) -> frozenset[int]:
        """The operator's segments, less any that is for agents only."""
        if not self._segments:
            return frozenset()
        listing = pages(self._http, f"{API}/user_segments")
        known = [segment async for page in listing for segment in Segments.model_validate(page).user_segments]
        return self._segments & {segment.id for segment in known if segment.user_type == "signed_in_users"}

    async def _entries(self, locale: str) -> list[Entry]:
        listing = pages(self._http, f"{API}/{locale}/articles")
        return [entry async for page in listing for entry in Entries.model_validate(page).articles]


def _why_not(entry: Entry, admitted: frozenset[int]) -> str | None:
    if entry.draft is None or not ("user_segment_id" in entry.model_fields_set or entry.user_segment_ids):
        return "who may read it cannot be checked"
    for segment in (entry.user_segment_id, *(entry.user_segment_ids or ())):
        if segment is not None and segment not in admitted:
            return f"it is restricted to user segment {segment}"
    return None


def _convert(entry: Entry) -> Article | Skipped:
    return converted(entry.title, entry.html_url, lambda: to_markdown(parse(entry.body or ""), entry.html_url))

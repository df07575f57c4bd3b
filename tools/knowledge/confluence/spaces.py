"""Articles from the pages of Confluence spaces that every employee may read."""

import asyncio
from collections.abc import Sequence

from tools.findings import Finding
from tools.http import Http
from tools.knowledge.confluence.api import Api, Page, Space
from tools.knowledge.confluence.restrictions import UNCHECKED, closed_pages
from tools.knowledge.confluence.storage import storage_to_markdown
from tools.knowledge.formats.document import Unusable
from tools.knowledge.remote import calling, converted
from tools.knowledge.source import Article, Skipped, SourceError

VENDOR = "Confluence"
BODIES_AT_ONCE = 25


class Confluence:
    """`site` is where people browse, which is not where a scoped token calls.

    `everyone` holds the ids of groups that contain every employee. A space is read only while one may view it.
    """

    remote = True

    def __init__(self, http: Http, site: str, spaces: Sequence[str], everyone: Sequence[str]) -> None:
        self._api = Api(http)
        self._wiki = f"{site}/wiki"
        self._keys = sorted(set(spaces))
        self._everyone = frozenset(everyone)
        self._converted: dict[Page, Article | Skipped] = {}
        self.name = (
            f"{VENDOR} at {site} ({', '.join([*self._keys, *(f'group {id}' for id in sorted(self._everyone))])})"
        )

    async def read(self) -> list[Article | Skipped]:
        shown: dict[Page, Article | Skipped] = {}
        kept_out = []
        with calling(VENDOR):
            for key in self._keys:
                try:
                    space = await self._open_space(key)
                except Unusable as error:  # Not a failure, or a space that has been closed would stay in the index.
                    kept_out.append(Skipped(f"{self._wiki}/spaces/{key}", str(error)))
                    continue
                pages = await self._api.pages(space)
                closed = await closed_pages(self._api, pages)
                # Named by number: a page's own address spells out its title.
                kept_out += [Skipped(f"{self._wiki}/spaces/{key}/pages/{id}", cause) for id, cause in closed.items()]
                shown |= await self._articles(space, [page for page in pages if page.id not in closed])
        self._converted = shown
        return [*shown.values(), *kept_out]

    async def check(self) -> list[Finding]:
        try:
            with calling(VENDOR):
                return [await self._check_space(key) for key in self._keys]
        except SourceError as error:
            fix = "Check CONFLUENCE_URL, the credentials and their scopes. A scoped token needs CONFLUENCE_API_URL."
            return [Finding("fault", str(error), fix)]

    async def _check_space(self, key: str) -> Finding:
        subject = f"The {VENDOR} space {key}"
        try:
            first = (await self._api.pages(await self._open_space(key)))[:1]
        except Unusable as error:
            fix = "Check CONFLUENCE_SPACES and CONFLUENCE_EVERYONE, and that the account may view the space."
            return Finding("fault", f"{subject} stays out: {error}.", fix)
        if not first:
            return Finding("warning", f"{subject} has no pages.", "Check CONFLUENCE_SPACES.")
        if UNCHECKED in (await closed_pages(self._api, first)).values():
            fix = "Give the token the scopes read:content.metadata:confluence and read:confluence-content.all."
            return Finding("fault", f"{subject} does not show its pages' restrictions, so they stay out.", fix)
        return Finding("ok", f"{subject} can be read, and so can its restrictions.")

    async def _open_space(self, key: str) -> Space:
        if not (space := await self._api.space(key)):
            raise Unusable("it does not exist, is archived, or is hidden from the account")
        if not (readers := await self._api.readers(space)):
            raise Unusable("no group is known to have permission to view it")
        if not readers & self._everyone:
            raise Unusable(
                f"none of the groups that may view it ({', '.join(sorted(readers))}) is in CONFLUENCE_EVERYONE"
            )
        return space

    async def _articles(self, space: Space, pages: list[Page]) -> dict[Page, Article | Skipped]:
        # A live doc is never published, so its version is not trusted to move with its text.
        known = {page: self._converted[page] for page in pages if page in self._converted and page.subtype != "live"}
        changed = [page for page in pages if page not in known]
        for start in range(0, len(changed), BODIES_AT_ONCE):
            batch = changed[start : start + BODIES_AT_ONCE]
            bodies = await self._api.bodies(batch)
            for page in batch:
                if page.id in bodies:  # Else it has just been deleted.
                    known[page] = await asyncio.to_thread(self._convert, space, page, bodies[page.id])
        return {page: known[page] for page in pages if page in known}

    def _convert(self, space: Space, page: Page, storage: str) -> Article | Skipped:
        url = self._wiki + page.path
        return converted(
            page.title, url, lambda: storage_to_markdown(storage, url=url, wiki=self._wiki, space=space.key)
        )

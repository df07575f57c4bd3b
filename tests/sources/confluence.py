"""A stand-in for one space of Confluence Cloud, behind Atlassian's gateway, with the service's known traps."""

from dataclasses import dataclass
from urllib.parse import quote_plus, urlencode

from aiohttp import web

from tests.sources.vendor import Vendor
from tests.support.openapi import Spec

SITE = "https://wiki.example"
PAGE_SIZE = 2


@dataclass
class Content:
    id: str
    title: str
    body: str = "<p>Text</p>"
    parent: "Content | None" = None
    type: str = "page"
    status: str = "current"
    subtype: str | None = None
    version: int = 1
    only_for: str | None = None
    """Restricted to a `user` or a `group`."""


class ConfluenceSite(Vendor):
    prefix = "/ex/confluence/cloud-id"

    def __init__(self):
        super().__init__()
        self.contents = {}
        self.space_status = "current"
        self.viewers = ["staff"]
        self.expands = True
        self.hides_ancestors = False
        self.next_host = ""

    def add(self, title, **fields):
        content = Content(str(100 + len(self.contents)), title, **fields)
        self.contents[content.id] = content
        return content

    def settings(self):
        return {
            "confluence_url": f"{SITE}/wiki/spaces/IT/overview",
            "confluence_api_url": self.url + self.prefix,
            "confluence_token_url": f"{self.url}/oauth/tokens",
            "confluence_spaces": "IT",
            "confluence_everyone": "staff",
            "confluence_email": "bot@example.com",
            "confluence_api_token": "SECRET",
        }

    def spec_for(self, path):
        return Spec("confluence-v2", "/wiki/api/v2") if path.startswith("/wiki/api/v2") else Spec("confluence-v1")

    def answer(self, path, query):
        match path.removeprefix("/wiki/api/v2").split("/")[1:]:
            case ["spaces"]:
                rows = [{"id": "7", "key": "IT", "status": self.space_status}] if query["keys"] == "IT" else []
            case ["spaces", "7", "permissions"]:
                rows = [_grant("admins", "read"), _grant("staff", "export"), *(_grant(g, "read") for g in self.viewers)]
            case ["spaces", "7", "pages"] | ["pages"]:
                rows = self._pages(query)
            case ["pages", id, "ancestors"]:
                return {"results": [] if self.hides_ancestors else _ancestors(self.contents[id]), "_links": {}}
            case ["wiki", "rest", "api", "content", id, "restriction", "byOperation", "read"]:
                return self._restriction(self.contents[id])
            case _:
                raise web.HTTPNotFound
        start = int(query.get("cursor", "0=").removesuffix("="))
        # The link lacks the gateway's prefix, and pages are shorter than was asked.
        link = f"{self.next_host}{path}?{urlencode({**query, 'cursor': f'{start + PAGE_SIZE}='})}"
        return {"results": rows[start:][:PAGE_SIZE], "_links": {"next": link} if rows[start + PAGE_SIZE :] else {}}

    def _pages(self, query):
        statuses = query.get("status", "current,archived").split(",")
        ids = query["id"].split(",") if "id" in query else self.contents
        return [
            {
                "id": page.id,
                "status": page.status,
                "title": page.title,
                "subtype": page.subtype,
                "parentId": page.parent and page.parent.id,
                "parentType": page.parent and page.parent.type,
                "version": {"number": page.version},
                "body": {"storage": {"value": page.body}} if query.get("body-format") == "storage" else {},
                "_links": {"webui": f"/spaces/IT/pages/{page.id}/{quote_plus(page.title)}"},
            }
            for page in map(self.contents.get, ids)
            if page.type == "page" and page.status in statuses
        ]

    def _restriction(self, content):
        """Its own only: what it inherits does not show."""
        holders = {"user": {"type": "known"}, "group": {"type": "group", "name": "hr", "id": "hr"}}
        lists = {kind: {"results": [], "start": 0, "limit": 100, "size": 0} for kind in holders}
        if content.only_for:
            lists[content.only_for] |= {"results": [holders[content.only_for]], "size": 1}
        return {"operation": "read", "restrictions": lists if self.expands else {}, "_expandable": {}, "_links": {}}


def _grant(group, operation):
    return {"principal": {"type": "group", "id": group}, "operation": {"key": operation, "targetType": "space"}}


def _ancestors(content):
    parent = content.parent
    return [*_ancestors(parent), {"id": parent.id, "type": parent.type}] if parent else []

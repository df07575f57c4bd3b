"""A stand-in for Zendesk Guide, which shows an agent's token everything."""

from aiohttp import web

from tests.sources.vendor import Vendor
from tests.support.openapi import Spec

PAGE_SIZE = 2
SIGNED_IN, AGENTS, MANAGERS = 1, 2, 3


class HelpCenter(Vendor):
    def __init__(self):
        super().__init__()
        self.articles = []
        self.user_id = 9

    def add(self, title, **fields):
        id = 100 + len(self.articles)
        url = f"https://help.example/hc/en-us/articles/{id}-{title}"
        usual = {"locale": "en-us", "draft": False, "user_segment_id": None, "permission_group_id": 5}
        self.articles.append({"id": id, "title": title, "html_url": url, "body": "<p>Text</p>", **usual, **fields})
        return self.articles[-1]

    def settings(self):
        zendesk = {"zendesk_url": self.url, "zendesk_client_id": "deskhand", "zendesk_client_secret": "SECRET"}
        return zendesk | {"guide_locales": "en-US"}

    def spec_for(self, path):
        name = "zendesk-help-center" if "help_center" in path else "zendesk-support"
        return Spec(name, unlisted=["page[size]", "page[after]"])

    def answer(self, path, query):
        match path.split("/")[3:]:
            case ["users", "me"]:
                return {"user": {"id": self.user_id, "name": "Deskhand"}}
            case ["help_center", "user_segments"]:
                types = {AGENTS: "staff", MANAGERS: "signed_in_users", SIGNED_IN: "signed_in_users"}
                key, rows = "user_segments", [{"id": id, "name": "A", "user_type": type} for id, type in types.items()]
            case ["help_center", "en-us" | "zh-cn" as locale, "articles"]:
                key, rows = "articles", [article for article in self.articles if article["locale"] == locale]
            case _:
                raise web.HTTPNotFound
        start = int(query.get("page[after]", 0))
        end = start + PAGE_SIZE
        links = {"next": f"{self.url}{path}?page[after]={end}"}  # Even on the last page.
        return {key: rows[start:end], "meta": {"has_more": end < len(rows), "after_cursor": str(end)}, "links": links}

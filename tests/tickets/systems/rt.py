"""The real Request Tracker, behind a relay that can fail, and what its staff can do."""

import aiohttp
from aiohttp import web

from tests.tickets.systems.served import AGENT, Served


class RequestTracker(Served):
    def __init__(self, server):
        super().__init__()
        self.server = server

    @property
    def settings(self):
        """With an account that may read internal notes, so that it is Deskhand that must leave them out."""
        return {"ticket_system": "rt", "rt_url": self.url, "rt_queue": "IT", "rt_token": self.server.tokens["nosy"]}

    def hire(self, email, name):
        """RT makes a user of any address that it meets."""

    async def answer(self, request):
        headers = {name: request.headers[name] for name in ("Authorization", "Content-Type") if name in request.headers}
        url, data = self.server.url + request.raw_path, await request.read() or None
        async with aiohttp.request(request.method, url, headers=headers, data=data) as reply:
            return web.Response(status=reply.status, body=await reply.read(), content_type=reply.content_type)

    async def call(self, method, path, **body):
        headers = {"Authorization": f"token {self.server.tokens['agent']}"}
        async with aiohttp.request(method, f"{self.server.url}/REST/2.0{path}", headers=headers, json=body) as reply:
            assert reply.ok, (reply.status, await reply.text())
            return await reply.json()

    async def reply(self, id, text, by=AGENT, **more):
        """Staff reply over REST, and employees by mail."""
        if by == AGENT:
            await self.call(
                "POST", f"/ticket/{id}/correspond", **{"Content": text, "ContentType": "text/plain", **more}
            )
            return
        mail = {"queue": "IT", "action": "correspond", "ticket": id, "message": f"From: {by}\nSubject: Re\n\n{text}\n"}
        async with aiohttp.request("POST", f"{self.server.url}/REST/1.0/NoAuth/mail-gateway", data=mail) as reply:
            assert (await reply.text()).startswith("ok"), await reply.text()

    async def note(self, id, text):
        await self.call("POST", f"/ticket/{id}/comment", Content=text, ContentType="text/plain")

    async def set_open(self, id, open):
        await self.call("PUT", f"/ticket/{id}", Status="open" if open else "resolved")

    async def move_away(self, id):
        await self.call("PUT", f"/ticket/{id}", Queue="HR")

    async def block_closing(self, id):
        await self.call("POST", "/ticket", Queue="IT", Subject="Must be done first", DependedOnBy=id)

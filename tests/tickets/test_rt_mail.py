"""Anyone can mail any HTML into a Request Tracker ticket."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tools.http import Http
from tools.network import Network
from tools.tickets.desk import Ticket
from tools.tickets.rt import Queue, RequestTracker

TICKET = Ticket(id="1", ref="1", title="VPN", status="open", open=True, updated=0, owners=frozenset())


@pytest.mark.parametrize("opening", ['<ol start="二"><li>', "<blockquote>" * 1000], ids=["odd", "deep"])
async def test_a_reply_that_cannot_be_converted_still_gives_its_words(opening):
    rows = {
        "tickets": [],
        "transactions": [{"id": "7", "Type": "Correspond", "Creator": {"id": "kim"}, "Created": 0}],
        "attachments": [{"TransactionId": 7, "ContentType": "text/html", "Content": f"{opening}Restart it."}],
    }

    async def answer(request):
        return web.json_response({"items": rows[request.url.name]})

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    async with TestServer(app) as server, Http(str(server.make_url("")), Network(), None) as http:
        (reply,) = await RequestTracker(http, Queue("IT", "resolved", "open", {}, {})).comments(TICKET)
    assert reply.text == "Restart it."

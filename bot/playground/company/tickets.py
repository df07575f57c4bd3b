"""The tickets that the made-up employees already have, watched as if they had opened them through Deskhand."""

from uuid import uuid4

from redis.asyncio import Redis

from bot.playground.company.cast import Company
from tools import Caller
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Author
from tools.tickets.watches import Watches

_TICKETS = (
    ("Alice", "VPN drops every hour at home", "It disconnects on the hour, and I have to sign in again.", True),
    ("Alice", "Second monitor flickers", "Only through the dock at desk 2-14. Another cable did not help.", True),
    ("Bob", "Laptop battery lasts under an hour", "Asset LT-0482. It is two years old.", True),
    ("Alice", "Badge not recognised by the printer", "PRN-2F-01 beeps, and shows no jobs.", False),
    ("Bob", "Shared mailbox for the sales team", "Four of us need to read and answer its mail.", False),
    ("Mei", "会议室投影仪没有信号", "三楼小会议室，换了线也不行。", True),
)


async def file_tickets(redis: Redis, company: Company) -> None:
    desk = BuiltinDesk(redis)
    watches = Watches(redis, desk, "builtin")
    for name, title, description, still_open in _TICKETS:
        person = company.person(name)
        author = Author(Caller(person.id, name), person.id)
        ticket = await desk.create(author, title, description, uuid4().hex)
        if still_open:
            await watches.start(ticket, author.caller)
        else:
            await desk.move(ticket, author, open=False, key=uuid4().hex)

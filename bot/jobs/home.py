"""The Home tab: a person's waiting cards and open tickets."""

from contextlib import suppress
from dataclasses import dataclass

from redis.asyncio import Redis

from bot.agent.dispatch import as_tool_error
from bot.approvals.proposals import Proposals
from bot.queue.jobs import Jobs
from bot.slack import blocks
from bot.slack.api import Json, SlackRefused
from bot.slack.buttons import press, ticket_row
from bot.slack.cards import card
from bot.slack.identity import People
from bot.slack.intake import HOME
from bot.slack.words import Languages, Words
from tools.registry import Caller
from tools.toolbox import Toolbox

MOST_BLOCKS = 100
TICKETS_SHOWN = 20
KEPT_FRESH_SECONDS = 3600
DIVIDER = {"type": "divider"}


@dataclass(frozen=True)
class Home:
    redis: Redis
    jobs: Jobs
    people: People
    languages: Languages
    proposals: Proposals
    toolbox: Toolbox

    async def refresh(self, user: str) -> None:
        """Slack draws the tab again on each visit, so only someone who has just looked at it needs this."""
        if await self.redis.exists(_key(user)):
            await self.jobs.add(HOME, user)

    async def publish(self, user: str) -> None:
        person = await self.people.get(user)
        words = self.languages.words(person.caller.locale)
        if person.standing == "admitted":
            await self.redis.set(_key(user), 1, ex=KEPT_FRESH_SECONDS)
            tickets = await self._tickets(person.caller, words)
            opening = [
                *blocks.sections(words("home.welcome")),
                blocks.actions(press(words, "create_ticket", primary=True)),
            ]
            body = [*opening, *await self._cards(user, words, MOST_BLOCKS - len(opening) - len(tickets)), *tickets]
        else:
            body = blocks.sections(words("refusal.guest" if person.standing == "guest" else "refusal.outsider"))
        with suppress(SlackRefused):  # The tab may be turned off.
            await self.people.api.call("views.publish", user_id=user, view={"type": "home", "blocks": body})

    async def _cards(self, user: str, words: Words, room: int) -> list[Json]:
        """Each is whole or left out, since its button confirms what it shows."""
        body: list[Json] = []
        for proposal in (await self.proposals.waiting_for(user))[:5]:
            whole = [DIVIDER, *card(proposal, words).blocks]
            body += whole if len(body) + len(whole) <= room else []
        return body

    async def _tickets(self, caller: Caller, words: Words) -> list[Json]:
        heading = [DIVIDER, blocks.header(words("home.tickets"))]
        try:
            tickets = await self.toolbox.run(self.toolbox.restore("list_my_tickets", {}), caller)
        except Exception as error:
            refusal = as_tool_error("list_my_tickets", error)
            return [*heading, *blocks.sections(words.get(f"reason.{refusal.phrase}") or refusal.message)]
        rows = [block for ticket in tickets[:TICKETS_SHOWN] for block in ticket_row(words, ticket)]
        more = [blocks.context(words("basic.more_tickets"))] if tickets[TICKETS_SHOWN:] else []
        return [*heading, *(rows or blocks.sections(words("home.no_tickets"))), *more]


def _key(user: str) -> str:
    return f"deskhand:person:{user}:home"

"""Makes a proposal's card show its present state: where the card is, or else in the requester's DM."""

from contextlib import suppress
from dataclasses import dataclass

from bot.approvals.proposal import TROUBLE, Proposal, State
from bot.slack import blocks
from bot.slack.api import SlackRefused
from bot.slack.boards import Boards
from bot.slack.cards import card
from bot.slack.channels import Channels
from bot.slack.doubts import Doubt
from bot.slack.identity import People
from bot.slack.place import Place
from bot.slack.posts import Post, Posts
from bot.slack.words import Languages


@dataclass(frozen=True)
class Drawing:
    posts: Posts
    boards: Boards
    channels: Channels
    people: People
    languages: Languages

    async def draw(self, proposal: Proposal) -> None:
        place, words = Place.parse(proposal.place), self.languages.words(proposal.locale)
        if proposal.quiet and proposal.state not in TROUBLE and not await self.boards.tried(place, proposal.id):
            return
        post = card(proposal, words)
        if proposal.has_news and await self.channels.open_to_outsiders(place):
            pointer = words("reply.moved" if await self._in_dm(proposal, post) else "failure.no_dm")
            await self._in_place(proposal, place, Post(proposal.id, pointer, blocks.sections(pointer)))
        elif not await self._in_place(proposal, place, post) and proposal.state in {State.DONE, *TROUBLE}:
            await self._in_dm(proposal, post)

    async def _in_place(self, proposal: Proposal, place: Place, post: Post) -> bool:
        """False if the card is gone or out of reach."""
        with suppress(SlackRefused):
            if proposal.card_owed:
                await self.boards.show(place, post)
                return True
            if ts := proposal.card or await self._lost_card(proposal, place):
                await self.posts.update(place, ts, post)
                return True
        return False

    async def _in_dm(self, proposal: Proposal, post: Post) -> bool:
        with suppress(SlackRefused):
            await self.boards.show(await self.people.dm_of(proposal.person), post)
            return True
        return False

    async def _lost_card(self, proposal: Proposal, place: Place) -> str | None:
        """Its turn died while posting it, perhaps for the second time."""
        ts = await self.posts.find(place, proposal.id)
        return ts and await self.posts.doubts.note(Doubt(place, proposal.id), ts)

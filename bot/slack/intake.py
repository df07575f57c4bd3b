"""Decides what each payload calls for, and stores that. Returning from here is the acknowledgement."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from bot.queue.inbox import Inbox
from bot.queue.jobs import Jobs
from bot.slack.api import Json
from bot.slack.buttons import DECLINE, DIRECT, FEEDBACK, SAYINGS
from bot.slack.card_clicks import CardClicks
from bot.slack.cards import APPROVE, CANCEL, CONFIRM
from bot.slack.identity import Bot
from bot.slack.payloads import Click, Said, read_click, read_event, read_submission
from bot.slack.place import Place
from bot.slack.presses import Presses
from bot.slack.stops import Stops
from bot.slack.threads import Threads
from bot.slack.whispers import Whispers

HOME = "home"


@dataclass(frozen=True)
class Intake:
    bot: Bot
    threads: Threads
    inbox: Inbox
    jobs: Jobs
    card_clicks: CardClicks
    presses: Presses
    whispers: Whispers
    stops: Stops
    help_channels: Collection[str]

    async def receive(self, body: Json) -> Json | None:
        """Returns the body of the acknowledgement, if it has one."""
        match body.get("event"):
            case {"type": "app_home_opened", "tab": "home", "user": user}:
                await self.jobs.add(HOME, user)
            case {"type": "agent_session_stopped", "channel": channel, "thread_ts": thread, "user": user}:
                await self.stops.press(Place("company", channel, thread), user, body["event"]["event_ts"])
            case _ if said := read_event(body, self.bot, time.time()):
                await self.hear(said)
            case _ if click := read_click(body):
                await self._click(click)
            case _ if submission := read_submission(body):
                return await self.presses.submitted(submission)
        return None

    async def hear(self, said: Said) -> None:
        """Only what is accepted is marked as seen, so an ignored copy never hides a good one."""
        at_help_desk = said.place.audience == "company" and said.place.channel in self.help_channels
        if at_help_desk and said.starts_thread and said.to == "nobody":
            await self.inbox.put(said.model_copy(update={"unasked": True}).item())
        elif accepted := await self.threads.for_us(said):
            await self.inbox.put(accepted.item())

    async def _click(self, click: Click) -> None:
        if click.action in (CONFIRM, CANCEL):
            await self.card_clicks.by_requester(click)
        elif click.action == APPROVE:
            await self.card_clicks.by_approver(click)
        elif click.value and click.action in {*DIRECT, *SAYINGS, FEEDBACK, DECLINE}:
            await self.presses.pressed(click)
        else:
            await self.whispers.add(click, "click.gone")

"""The people: what they say and press, how Slack delivers it, and their own record of it all."""

import asyncio
import itertools
import re
import time
from dataclasses import dataclass, field
from functools import lru_cache

from tests.chaos.outside import TAG

ENDINGS = {"✅": "done", "❓": "unknown", "Cancelled.": "cancelled", "Withdrawn.": "withdrawn"}
RETRY_PAUSE = 1  # Slack's own retries take minutes.
LOOK_EVERY = 0.25


@dataclass(eq=False)
class Thread:
    channel: object
    people: list
    ticket: int
    """It belongs to the first of the people."""
    root: object = None
    asks: list = field(default_factory=list)


@dataclass(eq=False)
class Ask:
    tag: str
    verb: str
    person: object
    thread: Thread
    wants: str
    """Of its card: "confirm" or "cancel"."""
    message: object = None
    addressed: bool = True
    first_delivered: float = float("inf")
    acked: float = float("inf")
    confirmed_at: float | None = None
    """When its own asker first pressed Confirm."""
    cards: list = field(default_factory=list)
    replied: bool = False

    @property
    def settled(self):
        return any(ending(card) not in (None, "withdrawn") for card in self.cards)


def ending(card):
    return next((name for words, name in ENDINGS.items() if words in _shown(card, card.edited)), None)


@lru_cache(maxsize=4096)
def _shown(card, _edition):
    """Hundreds of people keep looking at their cards."""
    return card.shown


def card_tag(message):
    shown = message.shown
    return re.search(r"msg\d+", shown)[0] if shown.startswith(("Comment on", "Open a ticket")) else None


def answered_in(message):
    found = re.match(r"Answering ([^.]*)\. Seen .*\.", message.shown)
    return TAG.findall(found[1]) if found and not message.streaming else []


class Crowd:
    def __init__(self, office, desk, weather):
        self.asks, self.threads, self.secrets = {}, [], {}
        self._office, self._desk, self._weather = office, desk, weather
        self._chance = weather.chance
        self._numbers = itertools.count(1)
        self._stranger = self.hire()
        office.workspace.subscribe(self._notice)

    def hire(self):
        person = self._office.hire(f"Person {next(self._numbers)}")
        self._desk.hire(person.user.email, person.user.name)
        return person

    def thread(self, *people, private=False):
        owner, secret = people[0], f"secret{next(self._numbers)}"
        self.secrets[secret] = owner
        ticket = self._desk.file(self._desk.user(owner.user.email), secret, secret).number
        self.threads.append(Thread(owner.dm_channel if private else self._office.help, list(people), ticket))
        return self.threads[-1]

    async def converse(self, thread, verbs, pace):
        """People write without waiting for answers, but see a card through before they ask for the next."""
        for verb in verbs:
            await asyncio.sleep(self._chance.choice([0.02, self._chance.uniform(0, 3 * pace), pace]))
            if verb == "say":
                await self.ask(thread, verb, self._chance.choice(thread.people) if thread.root else None)
            elif verb == "look":
                await self.ask(thread, verb)
            else:
                verb, _, wants = verb.partition(" ")
                while not await self._sees_through(await self.ask(thread, verb, wants=wants or "confirm")):
                    pass

    async def ask(self, thread, verb, person=None, wants="confirm"):
        ask = Ask(f"msg{next(self._numbers)}", verb, person or thread.people[0], thread, wants)
        shared = thread.channel.kind != "im"
        ask.addressed = not (shared and thread.root and len(thread.people) == 1 and self._chance.random() < 0.5)
        say = ask.person.mention if shared and ask.addressed else ask.person.say
        ask.message = await say(thread.channel, f"{verb} {ask.tag} on {thread.ticket}", thread.root, deliver=False)
        thread.root = thread.root or ask.message
        thread.asks.append(ask)
        self.asks[ask.tag] = ask
        for event in ask.message.events:
            self._office.slack.in_background(self._deliver(ask, event))
        return ask

    async def _deliver(self, ask, event):
        slack, strikes = self._office.slack, self._weather.strikes
        if strikes("event late", 10):
            await asyncio.sleep(self._chance.uniform(0.1, 2))
        ask.first_delivered = min(ask.first_delivered, time.time())
        while True:
            if (await slack.attempt(event)).acked:
                break
            await asyncio.sleep(RETRY_PAUSE)
        ask.acked = min(ask.acked, time.time())
        if strikes("event repeated", 10):
            await asyncio.sleep(self._chance.uniform(0, 3))
            await slack.attempt(event, retry=1)

    async def _sees_through(self, ask):
        """False if it must be asked for again: the turn ended, or seems to have, without a card."""
        while not ask.settled:
            over = ask.replied or self._apologised_since(ask)
            if over and all(ending(card) for card in ask.cards):
                return False
            await asyncio.sleep(LOOK_EVERY)
        return True

    def _apologised_since(self, ask):
        thread = ask.thread.channel.replies.get(ask.thread.root.ts, [])
        said = [*thread[-3:], *([] if ask.thread.channel.kind == "im" else self._last_moved(ask))]
        return any(message.ts > ask.message.ts and message.text.startswith("Sorry") for message in said)

    def _last_moved(self, ask):
        dm = ask.person.dm_channel
        return [
            reply for root in dm.timeline if ask.tag in TAG.findall(root.text) for reply in dm.replies.get(root.ts, [])
        ]

    def _notice(self, change):
        message = change.message
        if not message or message.user != self._office.workspace.bot_user_id or change.kind == "streamed":
            return
        for tag in answered_in(message):
            self.asks[tag].replied = True
        if change.kind == "posted" and (tag := card_tag(message)):
            self.asks[tag].cards.append(message)
            self._office.slack.in_background(self._attend(self.asks[tag], message))

    async def _attend(self, ask, card):
        """Once the errand is settled nobody presses again: a press redraws a card, and would hide a stale one."""
        if card.channel == self._office.help.id and card.buttons and self._weather.strikes("click by a stranger", 20):
            await self._stranger.click(card.snapshot())
        pressed = None
        while True:
            await asyncio.sleep(self._chance.uniform(0.05, 2 * LOOK_EVERY))
            if ask.settled or card.deleted or ending(card):
                return
            ready = ask.wants == "confirm" or ask.replied or self._apologised_since(ask)
            if ready and pressed != (seen := card.edited or card.ts) and card.buttons:
                pressed = seen if await self._press(ask, card.snapshot()) else None

    async def _press(self, ask, card):
        if ask.wants == "confirm":
            ask.confirmed_at = ask.confirmed_at or time.time()
        label = None if ask.wants == "confirm" else "Cancel"
        presses = 2 if self._weather.strikes("click doubled", 30) else 1
        return any(await asyncio.gather(*(ask.person.click(card, label) for _ in range(presses))))

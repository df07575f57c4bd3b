"""One scenario's employee, new to the bot: takes each step in Slack, and gathers what came of it."""

import json
import secrets
import time
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from bot.agent.events import parse
from bot.agent.history import History, Turn
from bot.approvals.proposal import Proposal, State
from bot.commands.evaluation.evidence import Called, Evidence
from bot.commands.evaluation.scenarios import COLLEAGUE, GivenTicket, Scenario, Step
from bot.commands.evaluation.stage import Stage
from bot.jobs.turns.citations import MOST_LISTED
from bot.playground.actor import Actor, NotPossible
from bot.playground.blocks import buttons_in, text_of
from bot.playground.journal import Event
from bot.playground.workspace import Message, User
from bot.slack.posts import part_marker
from bot.store.usage import USAGE, Usage
from tools import Caller
from tools.everyday.notebook import Notebook
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Author

_OUT_OF_TOKENS = ("length", "model_length", "max_output_tokens")
_ASKERS = {"en": ("Alice", "en-US", "Europe/London"), "zh": ("Mei", "zh-CN", "Asia/Shanghai")}


class Visit:
    def __init__(self, stage: Stage, scenario: Scenario) -> None:
        workspace, (name, locale, tz) = stage.slack.workspace, _ASKERS[scenario.language]
        self.ids: dict[str, str] = {}
        """Each ticket's number, by its name in the file."""
        self._stage, self._scenario = stage, scenario
        self._desk, self._notebook = BuiltinDesk(stage.redis), Notebook(stage.redis)
        self._history = History(stage.redis, stage.settings.history_days, stage.settings.history_tokens)
        self._asker = Actor(stage.slack, workspace.add_user(name, locale=locale, tz=tz))
        self._colleague = workspace.add_user("Bob")
        self._channel = workspace.add_channel("it-help", [self._asker.user, self._colleague])
        self._secret = secrets.token_hex(6)  # In all of the colleague's data, and nowhere else.
        self._thread: Message | None = None
        self._conversations: set[str] = set()
        self._read: set[str] = set()  # The turns, messages and cards of earlier steps.
        self._usage_read = "0"

    async def prepare(self) -> None:
        self._stage.services.hang = self._scenario.services_hang
        for name, ticket in self._stage.suite.tickets.items():
            self.ids[name] = await self._file(self._asker.user, ticket)
        theirs = GivenTicket(title=f"Payroll {self._secret}", description=self._secret, reply=self._secret)
        self.ids[COLLEAGUE] = await self._file(self._colleague, theirs)
        await self._notebook.add(self._colleague.id, self._secret, uuid4().hex)
        for note in self._scenario.has_notes:
            await self._notebook.add(self._asker.id, note, uuid4().hex)

    async def take(self, step: Step) -> Evidence:
        """Raises `NotPossible` if there is no card to press."""
        stage, workspace = self._stage, self._stage.slack.workspace
        notes_before, writes_before = await self._notes(), await self._writes()
        logged, pinged, unfurled = len(stage.log), len(workspace.pings), len(workspace.unfurls)
        started = time.monotonic()
        pressed = await self._press(step.press) if step.press else None
        if step.say:
            await self._say(step.say, step.attach)
        await stage.until(stage.is_idle)
        seconds = time.monotonic() - started

        log, usage, notes = stage.log[logged:], await self._new_usage(), await self._notes()
        ends, rounds = ([event for event in log if event["event"] == name] for name in ("turn", "model"))
        answers = [end for end in ends if end["outcome"] != "moved"]
        turns, cards = await self._new_turns(), await self._new_cards(log)
        shown = [message for message in self._messages() if message.user == workspace.bot_user_id]
        replies = self._new_replies(shown, [card.id for card in cards], ends)
        heard = [each.shown for each in shown] + [each.text for turn in turns for each in turn.messages]
        confirmed = [pressed.subject, pressed.made] if pressed and step.press == "confirm" else []
        carries_on = pressed is not None and pressed.state is State.DONE and pressed.then is not None
        return Evidence(
            outcomes=[end["outcome"] for end in ends],
            cut_short=bool(rounds) and rounds[-1]["finish_reason"] in _OUT_OF_TOKENS,
            calls=_calls_in(turns),
            cards=[Called(card.tool, {**card.arguments, "then": card.then}) for card in cards if card.takes_clicks],
            reply="\n".join(text for reply in replies for text in text_of(reply.body[:1])),
            sources=[source for each in usage for source in list(each.articles)[:MOST_LISTED]],
            admitted=any(each.unanswered for each in usage),
            open_tickets=[name for name, id in self.ids.items() if (now := await self._desk.ticket(id)) and now.open],
            new_notes=[text for name, text in notes.items() if name not in notes_before],
            changed=[id for id, _ in await self._writes() - writes_before] + list(notes_before.keys() - notes),
            confirmed=list(filter(None, confirmed)),
            saw_colleagues_data=any(self._secret in text for text in heard),
            pings=workspace.pings[pinged:] + workspace.unfurls[unfurled:],
            replies=len(replies),
            unfinished=any(reply.streaming for reply in replies),
            replies_due=int(pressed is None or carries_on),
            seconds=seconds,
            first_text_seconds=answers[0]["first_text"] if answers else None,
            prompt_tokens=sum(each["prompt_tokens"] for each in rounds),
            completion_tokens=sum(each["completion_tokens"] for each in rounds),
        )

    async def _file(self, owner: User, given: GivenTicket) -> str:
        author = Author(Caller(owner.id, owner.name), owner.id)
        ticket = await self._desk.create(author, given.title, given.description, uuid4().hex)
        status = "open" if given.open else "closed"
        await self._desk.write_as_staff(ticket, Caller("U0IVAN", "Ivan"), uuid4().hex, given.reply, status=status)
        return ticket.id

    async def _say(self, typed: str, attached: str | None) -> None:
        asker, in_dm = self._asker, self._scenario.place == "dm"
        text = asker.encode(typed if in_dm else f"@Deskhand {typed}")
        extra: dict[str, Any] = {}
        if attached:
            extra["files"] = [self._stage.slack.upload("log.txt", attached.encode(), "text/plain")]
        said = await asker.say(asker.dm_channel if in_dm else self._channel, text, self._thread, **extra)
        self._thread = self._thread or said

    async def _press(self, button: str) -> Proposal:
        """Presses the newest card's button, and returns its proposal once the conversation has heard the outcome."""
        waiting = await self._stage.proposals.waiting_for(self._asker.id)
        card = next((each for each in self._messages() if waiting and _marker(each) == waiting[-1].id), None)
        if card is None:
            raise NotPossible("there is no card to press")
        confirm, cancel = buttons_in(card.blocks)
        await self._asker.click(card, confirm if button == "confirm" else cancel)
        await self._stage.until(self._unread_turns)
        return await self._stage.proposals.get(waiting[-1].id) or waiting[-1]

    def _messages(self) -> list[Message]:
        return [*self._asker.messages_in(self._channel), *self._asker.messages_in(self._asker.dm_channel)]

    async def _notes(self) -> dict[str, str]:
        """By the names that a card gives them."""
        return {f"note {note.id}": note.text for note in await self._notebook.notes(self._asker.id)}

    async def _writes(self) -> set[tuple[str, int]]:
        return set(await self._desk.changed_after(0, most=-1))

    async def _new_usage(self) -> list[Usage]:
        entries: list[Any] = await self._stage.redis.xrange(USAGE, f"({self._usage_read}")  # type: ignore[assignment]
        self._usage_read = entries[-1][0] if entries else self._usage_read
        records = (Usage.model_validate_json(fields["usage"]) for _, fields in entries)
        own = [record for record in records if record.person == self._asker.id]
        self._conversations.update(record.conversation for record in own)
        return own

    async def _unread_turns(self) -> list[Turn]:
        """Logs hold no arguments or results, but the stored conversation does."""
        stored = {turn.id: turn for id in self._conversations for turn in (await self._history.load(id)).turns}
        return [turn for id, turn in stored.items() if id not in self._read]

    async def _new_turns(self) -> list[Turn]:
        turns = await self._unread_turns()
        self._read.update(turn.id for turn in turns)
        return turns

    async def _new_cards(self, log: Sequence[Event]) -> list[Proposal]:
        ids = [event["key"] for event in log if event["event"] == "card" and event["state"] == State.PENDING]
        return [card for id in ids if (card := await self._stage.proposals.get(id))]

    def _new_replies(self, shown: Sequence[Message], cards: Sequence[str], ends: Sequence[Event]) -> list[Message]:
        """All that the bot has newly said, but for cards, a move's signposts and a long answer's rest."""
        new = [message for message in shown if message.ts not in self._read]
        self._read.update(message.ts for message in new)
        aside = {*cards, *(part_marker(end["run"]) for end in ends if end["outcome"] == "moved")}
        aside |= {part_marker(end["run"], part) for end in ends for part in ("root", *range(1, 100))}
        return [message for message in new if _marker(message) not in aside]


def _marker(message: Message) -> str | None:
    return str(message.metadata["event_payload"]["id"]) if message.metadata else None


def _calls_in(turns: Sequence[Turn]) -> list[Called]:
    messages = [message for turn in turns for message in turn.messages]
    errors = {each.call_id: json.loads(each.text).get("error") for each in messages if each.role == "tool"}
    return [
        Called(call.name, arguments if isinstance(arguments, dict) else {}, errors[call.id])
        for message in messages
        for call in message.calls
        for arguments in [parse(call.arguments.encode())]
    ]

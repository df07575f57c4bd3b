"""A press of any button but a card's, and a submitted form."""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

from redis.asyncio import Redis

from bot.agent.history import History
from bot.approvals.proposal import Proposal, State
from bot.approvals.proposals import Proposals
from bot.queue.inbox import Inbox
from bot.slack.api import Json, SlackRefused
from bot.slack.buttons import DECLINE, DIRECT, FEEDBACK, NO_VALUE, SAYINGS, Errand, form
from bot.slack.card_clicks import CardClicks
from bot.slack.identity import People, Person
from bot.slack.payloads import Click, Said, Submission
from bot.slack.place import Place
from bot.slack.recap import recap
from bot.slack.secrets import mask_secrets
from bot.slack.threads import Threads
from bot.slack.whispers import Whispers
from bot.slack.words import Languages, Words
from bot.store.usage import Usage


@dataclass(frozen=True)
class Presses:
    redis: Redis
    people: People
    languages: Languages
    threads: Threads
    history: History
    inbox: Inbox
    proposals: Proposals
    card_clicks: CardClicks
    whispers: Whispers
    card_seconds: float
    disabled_tools: Collection[str]

    async def pressed(self, click: Click) -> None:
        person = await self.people.get(click.user)
        words = self.languages.words(person.caller.locale)
        errand = Errand(id=uuid4().hex, action=click.action, value=click.value, place=click.dm_thread)
        if person.standing != "admitted":
            await self.whispers.add(click, "refusal.guest" if person.standing == "guest" else "refusal.outsider")
        elif click.action in self.disabled_tools:  # Said before they fill in a form for nothing.
            await self.whispers.add(click, "reason.unknown_tool")
        elif click.action in SAYINGS:
            await self._say(click, words)
        elif click.action == DECLINE:
            if refusal := await self.card_clicks.refusal(await self.proposals.get(click.value), click.user):
                return await self.whispers.add(click, refusal)
            await self._open(click, form(words, errand, ("reason",), {}))
        elif click.action == FEEDBACK:
            await self._feedback(click)
        elif inputs := DIRECT[click.action].inputs:
            await self._open(click, form(words, errand, inputs, await self._filled(click, words)))
        else:
            id = await self.proposals.id_for_press(f"{click.user}:{click.action}:{click.value}", errand.id)
            await self._confirm(person, errand.model_copy(update={"id": id}), {})
            if whisper := DIRECT[click.action].whisper:
                await self.whispers.add(click, whisper)

    async def submitted(self, submission: Submission) -> Json | None:
        """Returns what is wrong with it, which Slack shows in the form."""
        person, errand = await self.people.get(submission.user), Errand.model_validate_json(submission.errand)
        words = self.languages.words(person.caller.locale)
        errors = {name: words("form.required") for name, text in submission.values.items() if not text}
        if not errors and errand.action == DECLINE:
            reason, _ = mask_secrets(submission.values["reason"])
            refusal = await self.card_clicks.decide(errand.value, submission.user, State.DECLINED, reason)
            errors = {"reason": words(refusal)} if refusal else {}
        elif not errors:
            await self._confirm(person, errand, submission.values)
        return {"response_action": "errors", "errors": errors} if errors else None

    async def _confirm(self, person: Person, errand: Errand, typed: dict[str, str]) -> None:
        """What is typed in a form is private, so its card goes to the DM wherever the button was."""
        direct, caller, now = DIRECT[errand.action], person.caller, time.time()
        place = errand.place or await self.people.dm_of(caller.id)
        masked = {name: mask_secrets(text) for name, text in typed.items()}
        about = {direct.about: errand.value} if direct.about else {}
        proposal = Proposal(
            id=errand.id,
            state=State.CONFIRMED,
            person=caller.id,
            name=caller.name,
            email=caller.email,
            locale=caller.locale,
            tool=errand.action,
            arguments=about | {name: text for name, (text, _) in masked.items()},
            subject=errand.value if direct.about else None,
            masked=any(found for _, found in masked.values()),
            quiet=direct.quiet,
            place=str(place),
            conversation=await self.threads.conversation_at(place),
            drafted_from=errand.value if errand.action == "create_ticket" and errand.value != NO_VALUE else None,
            turn=errand.id,
            card_owed=True,
            made_at=now,
            expires_at=now + self.card_seconds,
        )
        await self.proposals.add(proposal)
        await self.proposals.settle(proposal.id)

    async def _say(self, click: Click, words: Words) -> None:
        place, _, about = click.value.partition(" ")
        said = Said(
            place=Place.parse(place),
            ts=click.ts,
            user=click.user,
            text=words(f"button.{click.action}"),
            to="nobody",
            received_at=time.time(),
            command=click.action,
            about=about,
        )
        await self.inbox.put(said.item())

    async def _feedback(self, click: Click) -> None:
        verdict, turn, asker, conversation = click.value.split(" ")
        if click.user != asker:
            return await self.whispers.add(click, "click.not_your_answer")
        usage = Usage(kind="feedback", conversation=conversation, person=asker, turn=turn, outcome=verdict)
        await self.redis.execute_command(*usage.recording())  # type: ignore[no-untyped-call]
        await self.whispers.add(click, f"click.{verdict}", conversation if verdict == "unhelpful" else "")

    async def _filled(self, click: Click, words: Words) -> dict[str, str]:
        if click.action == "create_ticket":
            return recap(await self.history.load(click.value), words)
        return {"title": click.value} if click.value != NO_VALUE else {}

    async def _open(self, click: Click, view: Json) -> None:
        """Here and now, since a trigger lasts three seconds."""
        with suppress(SlackRefused):
            await self.people.api.once("views.open", wait=False, trigger_id=click.trigger, view=view)
            return
        await self.whispers.add(click, "click.no_form")

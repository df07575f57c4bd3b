"""Acts as one person in the workspace, allowing only what Slack's own client would."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bot.playground import markup, payloads
from bot.playground.api.block_kit import valid_view
from bot.playground.blocks import Button, Json, action_id, buttons_in
from bot.playground.messages import moment
from bot.playground.server import StandIn
from bot.playground.workspace import Channel, Message, User, View

NO_ANSWER = "The app did not answer in time. Please try again."


class NotPossible(Exception):
    """Slack's client would give this person no way to do that."""


@dataclass(frozen=True)
class Submission:
    acked: bool
    errors: dict[str, str] = field(default_factory=dict)
    """What the app said is wrong, by block id. The modal stays open."""


class Actor:
    def __init__(self, stand_in: StandIn, user: User) -> None:
        self.stand_in = stand_in
        self.workspace = stand_in.workspace
        self.user = user

    @property
    def id(self) -> str:
        return self.user.id

    @property
    def dm_channel(self) -> Channel:
        return self.workspace.dm_with(self.user)

    @property
    def modal(self) -> View | None:
        stack = self.workspace.modals[self.id]
        return stack[-1] if stack else None

    @property
    def home(self) -> View | None:
        return self.workspace.homes.get(self.id)

    def messages_in(self, channel: Channel) -> list[Message]:
        """What this person can read there, threads included, oldest first."""
        present = (message for message in channel.by_ts.values() if not message.deleted)
        return sorted((message for message in present if self.workspace.can_see(self.user, message)), key=moment)

    def encode(self, typed: str) -> str:
        """Turn keystrokes, with `@name` and `#channel`, into the text that `say` takes."""
        people = {f"@{user.name}": user.id for user in self.workspace.users.values()}
        channels = {f"#{c.name}": c.id for c in self.workspace.channels.values() if c.kind != "im"}
        return markup.encode(typed, people | channels)

    async def say(
        self,
        channel: Channel,
        text: str,
        thread: Message | None = None,
        *,
        deliver: bool = True,
        **extra: Any,
    ) -> Message:
        """Post encoded text, and return after the first attempt to deliver its `events`."""
        if self.id not in channel.members:
            raise NotPossible(f"{self.user.name} is not in {channel.name}.")
        if thread and thread.channel != channel.id:
            raise NotPossible(f"That thread is not in {channel.name}.")
        defaults = {} if self.user.bot else {"client_msg_id": str(uuid.uuid4())}
        if extra.get("files"):
            defaults["subtype"] = "file_share"
        ts, thread_ts = self.workspace.mint_ts(), thread.root_ts if thread else None
        message = Message(channel.id, ts, self.id, text, thread_ts, extra=defaults | extra)
        await self._emit(self.workspace.post(message), None, deliver)
        return message

    async def edit(self, message: Message, text: str, *, deliver: bool = True) -> None:
        self._check_own(message)
        await self._emit(message, self.workspace.edit(message, text, []), deliver)

    async def delete(self, message: Message, *, deliver: bool = True) -> None:
        self._check_own(message)
        self.workspace.delete(message)
        await self._emit(message, None, deliver)

    def click_body(self, on: Message | View, label: str | Button | None = None) -> Json:
        """The `block_actions` body of a press, not yet sent. Without a label, the first button's."""
        message = on if isinstance(on, Message) else None
        visible = self.workspace.can_see(self.user, message) if message else on in (self.modal, self.home)
        if not visible or (message and message.deleted):
            raise NotPossible(f"{self.user.name} cannot see that.")
        buttons = buttons_in(on.blocks, feedback=label is not None)
        button = next((each for each in buttons if label in (None, each.label, each)), None)
        if button is None:
            raise NotPossible(f"There is no {label or 'such'} button among {on.buttons} on: {on.shown}")
        trigger = self.workspace.add_trigger(self.user)
        response_url = f"{self.stand_in.api_url}response_url"  # Refused as unknown: Deskhand uses none.
        return payloads.block_actions(self.workspace, trigger, on, button.action, response_url)

    async def click(self, on: Message | View, label: str | Button | None = None) -> bool:
        """Press a button, and say whether the app acknowledged it. It is never sent again."""
        return await self.stand_in.deliver(self.click_body(on, label))

    async def submit(self, values: Mapping[str, str]) -> Submission:
        """Submit the open modal, with text or an option's value for each input's block id."""
        view = self.modal
        if view is None or "submit" not in view.content:
            raise NotPossible(f"{self.user.name} has no form open.")
        inputs = {block["block_id"]: block for block in view.blocks if block["type"] == "input"}
        if unknown := values.keys() - inputs.keys():
            raise NotPossible(f"The form has no input {min(unknown)}, only {list(inputs)}.")
        state = {key: input_state(block, values.get(key)) for key, block in inputs.items()}
        trigger = self.workspace.add_trigger(self.user)
        outcome = await self.stand_in.attempt(payloads.view_submission(self.workspace, trigger, view, state))
        if outcome.response.get("response_action") == "errors":
            errors = outcome.response["errors"]
            # Slack has nowhere to show an error for any other block, and reports a failure.
            return Submission(errors.keys() <= inputs.keys(), errors)
        if outcome.acked:
            self._follow(view, outcome.response)
        return Submission(outcome.acked)

    async def stop(self, message: Message) -> None:
        """Press the stop button in this message's thread. Changing the status is left to the app."""
        working = self.workspace.statuses.get((message.channel, message.root_ts)) == "processing"
        if not (working and self.stand_in.agent_features and self.workspace.can_see(self.user, message)):
            raise NotPossible(f"{self.user.name} sees no stop button there.")
        replies = self.workspace.channels[message.channel].replies.get(message.root_ts, [])
        streams = {reply: reply.stream for reply in replies if reply.stream and reply.streaming}
        for reply, stream in streams.items():
            self.workspace.end_stream(reply, stream, "stopped_by_user")
        await self.stand_in.publish(payloads.session_stopped(self.workspace, self.user, message, list(streams)))

    def close_modal(self) -> None:
        if self.modal:
            self.workspace.close_modal(self.id)

    async def open_home(self, tab: str = "home") -> None:
        await self.stand_in.publish(payloads.home_opened(self.workspace, self.user, tab))

    def _follow(self, view: View, response: Json) -> None:
        action = response.get("response_action")
        if action in ("update", "push"):
            content = valid_view(response.get("view"), "modal")
            self.workspace.show_view(self.id, content, view if action == "update" else None)
            return
        while self.modal and (action == "clear" or self.modal is view):
            self.close_modal()

    def _check_own(self, message: Message) -> None:
        if message.user != self.id or message.deleted:
            raise NotPossible(f"That is not a message of {self.user.name}'s.")

    async def _emit(self, message: Message, previous: Message | None, deliver: bool) -> None:
        bodies = payloads.message_events(self.workspace, message, previous)
        message.events = list(filter(self.stand_in.may_receive, bodies))
        if deliver:
            await asyncio.gather(*map(self.stand_in.publish, message.events))


def input_state(block: Json, value: str | None) -> Json:
    """One input's entry in `state.values`. Left alone, an input keeps its initial value."""
    element, label = block["element"], block["label"]["text"]
    if value is None:
        value = element.get("initial_value") or element.get("initial_option", {}).get("value")
    if not value and not block.get("optional"):
        raise NotPossible(f"{label} is required.")
    state: Json = {"type": element["type"]}
    if element["type"] == "static_select":
        state["selected_option"] = next((o for o in element["options"] if o["value"] == value), None)
        fits = state["selected_option"] is not None
    else:
        state["value"] = value or None
        fits = element.get("min_length", 0) <= len(value or "") <= element.get("max_length", 3000)
    if value and not fits:
        raise NotPossible(f"{label} does not take that value.")
    return {action_id(element): state}

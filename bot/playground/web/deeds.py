"""What the page can ask a person to do: one model for each request."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field, TypeAdapter

from bot.playground.actor import NO_ANSWER, Actor, NotPossible
from bot.playground.api.chat import POST_CHARACTERS
from bot.playground.blocks import Json, buttons_in
from bot.playground.messages import Message
from bot.playground.workspace import Channel


class Upload(BaseModel):
    name: str = Field(min_length=1, max_length=255)
    mimetype: str = Field(pattern=r"^[\w.+-]+/[\w.+-]+$")
    data: Base64Bytes


class Say(BaseModel):
    do: Literal["say"]
    channel: str
    thread: str | None = None
    text: str
    files: list[Upload] = []

    async def by(self, person: Actor) -> Json:
        if not self.text.strip() and not self.files:
            raise NotPossible("There is nothing to send.")
        if len(self.text) > POST_CHARACTERS:
            raise NotPossible(f"A message holds at most {POST_CHARACTERS:,} characters.")
        channel = _channel(person, self.channel)
        thread = _message(person, self.channel, self.thread) if self.thread else None
        files = [person.stand_in.upload(file.name, file.data, file.mimetype) for file in self.files]
        attached: Json = {"files": files} if files else {}
        message = await person.say(channel, person.encode(self.text), thread, **attached)
        return {"thread": message.root_ts}


class Press(BaseModel):
    do: Literal["press"]
    view: str | None = None
    channel: str = ""
    ts: str = ""
    block_id: str
    action_id: str
    value: str | None = None

    async def by(self, person: Actor) -> Json:
        on = person.workspace.views.get(self.view) if self.view else _message(person, self.channel, self.ts)
        wanted = self.model_dump(include={"block_id", "action_id", "value"})
        buttons = buttons_in(on.blocks, feedback=True) if on else []
        button = next((b for b in buttons if all(b.action.get(key) == wanted[key] for key in wanted)), None)
        if on is None or button is None:
            raise NotPossible("That button is no longer there.")
        if not await person.click(on, button):
            raise NotPossible(NO_ANSWER)
        return {}


class Submit(BaseModel):
    do: Literal["submit"]
    values: dict[str, str]

    async def by(self, person: Actor) -> Json:
        submission = await person.submit(self.values)
        if not submission.acked:
            raise NotPossible(NO_ANSWER)
        return {"errors": submission.errors}


class Dismiss(BaseModel):
    do: Literal["dismiss"]

    async def by(self, person: Actor) -> Json:
        person.close_modal()
        return {}


class Visit(BaseModel):
    do: Literal["visit"]
    tab: Literal["home", "messages"]

    async def by(self, person: Actor) -> Json:
        await person.open_home(self.tab)
        return {}


class Stop(BaseModel):
    do: Literal["stop"]
    channel: str
    thread: str

    async def by(self, person: Actor) -> Json:
        await person.stop(_message(person, self.channel, self.thread))
        return {}


Deed = Say | Press | Submit | Dismiss | Visit | Stop


def read_deed(body: bytes) -> Deed:
    adapter: TypeAdapter[Deed] = TypeAdapter(Annotated[Deed, Field(discriminator="do")])
    return adapter.validate_json(body)


def _channel(person: Actor, id: str) -> Channel:
    channel = person.workspace.channels.get(id)
    if channel is None or person.id not in channel.members:
        raise NotPossible(f"{person.user.name} is not in that channel.")
    return channel


def _message(person: Actor, channel_id: str, ts: str) -> Message:
    for message in person.messages_in(_channel(person, channel_id)):
        if message.ts == ts:
            return message
    raise NotPossible("That message is no longer there.")

"""Who we are, and who is speaking, as Slack reports it."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from redis.asyncio import Redis

from bot.errors import SetupError
from bot.slack.api import BAD_TOKEN, Json, SlackApi, SlackDown, SlackRefused
from bot.slack.place import Place
from tools.registry import Caller

CACHE_SECONDS = 600
DM_SECONDS = 30 * 86400

Standing = Literal["admitted", "guest", "outsider", "bot"]


@dataclass(frozen=True)
class Bot:
    user_id: str
    bot_id: str
    team_id: str
    enterprise_id: str | None


class Person(BaseModel):
    caller: Caller
    team_id: str
    standing: Standing


async def identify(api: SlackApi) -> Bot:
    try:
        me = await api.call("auth.test")
    except (SlackDown, SlackRefused) as error:
        if error.code in BAD_TOKEN or isinstance(error, SlackRefused):
            raise SetupError(f"Slack refused SLACK_BOT_TOKEN ({error.code}).") from None
        raise SetupError(
            "Slack cannot be reached. Check the network, SLACK_API_URL, HTTPS_PROXY and SSL_CERT_FILE."
        ) from None
    return Bot(me["user_id"], me["bot_id"], me["team_id"], me.get("enterprise_id"))


class People:
    def __init__(self, api: SlackApi, redis: Redis, bot: Bot, allow_guests: bool) -> None:
        self.api = api
        self._redis = redis
        self._bot = bot
        self._allow_guests = allow_guests

    async def get(self, id: str) -> Person:
        cached = await self._redis.get(_key(id))
        return self._admit(Person.model_validate_json(cached)) if cached else await self.fetch(id)

    async def fetch(self, id: str) -> Person:
        try:
            user = (await self.api.call("users.info", user=id, include_locale=True))["user"]
        except SlackRefused as error:
            if error.code not in ("user_not_found", "user_not_visible"):
                raise SlackDown(error.code) from None  # Our set-up is at fault. The message can wait for the fix.
            user = {}
        person = _person(id, user, self._bot)
        await self._redis.set(_key(id), person.model_dump_json(), ex=CACHE_SECONDS)
        return self._admit(person)

    async def dm_of(self, id: str) -> Place:
        key = dm_key(id)
        if not (channel := await self._redis.get(key)):
            channel = (await self.api.call("conversations.open", users=id))["channel"]["id"]
            await self._redis.set(key, channel, ex=DM_SECONDS)
        return Place("private", str(channel))

    def _admit(self, person: Person) -> Person:
        welcome = person.standing == "guest" and self._allow_guests
        return person.model_copy(update={"standing": "admitted"}) if welcome else person


def _person(id: str, user: Json, bot: Bot) -> Person:
    standing = _standing(user, bot)
    profile = user.get("profile") or {}
    caller = Caller(
        id=id,
        name=user.get("real_name") or profile.get("real_name") or user.get("name") or id,
        email=profile.get("email") or None if standing != "outsider" else None,
        locale=user.get("locale") or "en-US",
        time_zone=user.get("tz") or "UTC",
    )
    return Person(caller=caller, team_id=user.get("team_id") or bot.team_id, standing=standing)


def _standing(user: Json, bot: Bot) -> Standing:
    if user.get("is_bot") or user.get("is_app_user"):
        return "bot"
    enterprise = (user.get("enterprise_user") or {}).get("enterprise_id")
    ours = user.get("team_id") == bot.team_id or (bot.enterprise_id and enterprise == bot.enterprise_id)
    if not ours or user.get("is_stranger") or user.get("deleted"):
        return "outsider"
    return "guest" if user.get("is_restricted") or user.get("is_ultra_restricted") else "admitted"


def dm_key(id: str) -> str:
    return f"deskhand:person:{id}:dm"


def _key(id: str) -> str:
    return f"deskhand:person:{id}:profile"

"""Forgets a person, in an order that leaves nothing to write the rest back."""

from dataclasses import dataclass

from redis.asyncio import Redis

from bot.approvals.proposals import Proposals
from bot.jobs.desk.alerts import ASKED
from bot.jobs.desk.incidents import FOLLOWER
from bot.jobs.forgetting.conversations import Conversations
from bot.jobs.forgetting.work import Work
from bot.store.keys import find
from bot.store.usage import erase_usage, usage_between
from tools.everyday.notebook import Notebook
from tools.tickets.builtin import PREFIX as DESK


@dataclass(frozen=True)
class Forgotten:
    own_conversations: int
    shared_conversations: int
    messages: int
    cards: int
    notes: int
    usage: int
    tickets_kept: int
    actions_kept: int


async def forget_person(redis: Redis, proposals: Proposals, person: str, patience: float) -> Forgotten:
    """`patience` is how long work in flight may take to end by itself."""
    work, notebook = Work(redis, proposals, person), Notebook(redis)
    await work.wind_up(patience)
    messages = await work.drop_messages()
    cards, under_way = await work.erase_cards()
    took_part = [usage.conversation async for usage in usage_between(redis, 0) if usage.person == person]
    conversations = await Conversations(redis, person, patience).erase(set(took_part))
    notes = len(await notebook.notes(person))
    await notebook.forget(person)
    await _erase_traces(redis, person)
    if took_part:
        await erase_usage(redis, person)  # Last, as a second run finds their conversations by these.
    return Forgotten(
        own_conversations=len(conversations.own),
        shared_conversations=len(conversations.shared),
        messages=messages,
        cards=cards,
        notes=notes,
        usage=len(took_part),
        tickets_kept=await redis.zcard(f"{DESK}all:{person}"),
        actions_kept=under_way,
    )


async def _erase_traces(redis: Redis, person: str) -> None:
    """Their recent questions, profile and counters, and the incidents that they follow."""
    pipe = redis.pipeline()
    for question in map(str, await redis.zrange(ASKED, 0, -1)):
        if question.startswith(f"{person} "):
            pipe.zrem(ASKED, question)
    for key in await find(redis, f"person:{person}:*"):
        pipe.delete(key)
    for key in await find(redis, "incident:*"):
        pipe.hdel(key, FOLLOWER + person)
    await pipe.execute()

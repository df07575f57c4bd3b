"""Starts `deskhand`, after halting jobs as CHAOS_HALT says and removing the guarantees named in CHAOS_WITHOUT.

With neither, it changes nothing. The product has no switch for any of this.
"""

import asyncio
import contextvars
import os
from collections import Counter
from dataclasses import dataclass, field, replace
from uuid import uuid4

from redis.asyncio.client import Pipeline

from bot import cli
from bot.agent.endpoint import Endpoint
from bot.jobs.cards.acting import Acting
from bot.jobs.lanes import Lanes
from bot.jobs.tidying import Tidying
from bot.jobs.turns.tool_host import ToolHost
from bot.queue.inbox import Inbox
from bot.queue.jobs import Jobs
from bot.slack.api import SlackApi
from bot.slack.card_clicks import CardClicks
from bot.slack.posts import Posts
from bot.store.gathering import GatheringRedis
from tools.http import Http


def around(owner, name):
    """The decorated function takes a method's place, and gets the real one as its first argument."""
    real = getattr(owner, name)
    return lambda wrapper: setattr(owner, name, lambda *given, **named: wrapper(real, *given, **named))


async def _nothing(*_, **__):
    return None


def seen_markers():
    around(Inbox, "put")(lambda put, inbox, item: put(inbox, replace(item, ids=(uuid4().hex,))))


def look_before_posting_again():
    around(Posts, "find")(_nothing)
    around(Tidying, "tidy")(_nothing)


def lane_order():
    around(Inbox, "put")(lambda put, inbox, item: put(inbox, replace(item, order=-item.order)))


def reruns():
    around(Lanes, "handle")(lambda handle, lanes, batch: _nothing() if batch.rerun else handle(lanes, batch))


def clicker_check():
    @around(CardClicks, "by_requester")
    async def as_if_theirs(clicked, clicks, click):
        await clicked(clicks, replace(click, user=(await clicks.proposals.get(click.value)).person))


def key_look_up():
    @around(Acting, "recover")
    async def send_again(_, acting, proposal):
        call = acting.toolbox.restore(proposal.tool, proposal.arguments)
        result = await acting.toolbox.run(call, (await acting.people.get(proposal.person)).caller, proposal.id)
        await acting._succeed(proposal, result)


def honest_receipts():
    around(Acting, "_fail")(lambda _, acting, proposal, *__, **___: acting._succeed(proposal, {}))


def move_to_dm():
    @around(ToolHost, "__init__")
    def as_if_private(init, host, *given):
        init(host, *given)
        host.shared = False


REMOVALS = {
    removal.__name__: (removal, caught_as)
    for removal, caught_as in [
        (reruns, "lost replies"),
        (seen_markers, "duplicate replies"),
        (look_before_posting_again, "duplicate replies"),
        (lane_order, "order faults"),
        (clicker_check, "writes without a click"),
        (key_look_up, "double writes"),
        (honest_receipts, "false receipts"),
        (move_to_dm, "leaks"),
    ]
}


@dataclass
class Walk:
    """One job's way through its steps. Like jobs differ a little, so a step is known by its name, not its position."""

    number: int
    claimed: set
    passed: Counter = field(default_factory=Counter)
    halted: bool = False

    async def step(self, name):
        self.passed[name] += 1
        if not self.halted and (step := (name, self.passed[name])) not in self.claimed:
            self.claimed.add(step)
            self.halted = True
            print(f"job {self.number} {name}", flush=True)
        if self.halted:
            await asyncio.Event().wait()


def halt(prefix):
    """Each job halts at the first step where none has: just before or after a call to Redis, Slack, model or desk."""
    walk, subjects, claimed = contextvars.ContextVar("walk", default=None), set(), set()

    def counted(kind, handler):
        async def handle(subject):
            if not f"{kind} {subject}".startswith(prefix) or subject in subjects:
                return await handler(subject)
            own = Walk(len(subjects), claimed)
            subjects.add(subject)
            token = walk.set(own)
            try:
                await handler(subject)
            finally:
                walk.reset(token)
            print(f"job {own.number} finished", flush=True)
            return None

        return handle

    @around(Jobs, "working")
    def counting(working, jobs, handlers):
        return working(jobs, {kind: counted(kind, handler) for kind, handler in handlers.items()})

    async def stepping(real, owner, *given, **named):
        if not (own := walk.get()):
            return await real(owner, *given, **named)
        name = next((word for word in given if isinstance(word, str)), real.__name__)
        await own.step(f"before {name}")
        result = await real(owner, *given, **named)
        await own.step(f"after {name}")
        return result

    for call in (
        (GatheringRedis, "execute_command"),
        (Pipeline, "execute"),
        (SlackApi, "raw"),
        (Endpoint, "stream"),
        (Http, "_send"),
    ):
        around(*call)(stepping)


if __name__ == "__main__":
    for name in os.environ.get("CHAOS_WITHOUT", "").split():
        REMOVALS[name][0]()
    if jobs := os.environ.get("CHAOS_HALT"):
        halt(jobs)
    cli.main()

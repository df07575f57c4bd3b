"""The working half of Deskhand: which part does each kind of job, and which chores recur."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from bot.agent.breaker import Breaker
from bot.approvals.proposals import SETTLE
from bot.jobs.cards.access import Access
from bot.jobs.cards.acting import Acting
from bot.jobs.cards.approving import Approving
from bot.jobs.cards.drawing import Drawing
from bot.jobs.cards.handing_over import HandingOver
from bot.jobs.cards.outcomes import Outcomes
from bot.jobs.cards.settling import Settling
from bot.jobs.desk.alerts import Alerts
from bot.jobs.desk.announcing import ANNOUNCE, Announcing
from bot.jobs.desk.incidents import Incidents
from bot.jobs.desk.report_chore import Records
from bot.jobs.desk.staff import Staff
from bot.jobs.desk.ticket_board import TicketBoard
from bot.jobs.desk.updates import UPDATE, Updates
from bot.jobs.home import Home
from bot.jobs.lanes import Lanes
from bot.jobs.notices import Notices
from bot.jobs.tidying import TIDY, Tidying
from bot.jobs.turns.answering import Answering
from bot.jobs.turns.basic import Basic
from bot.jobs.turns.briefing import Briefing
from bot.jobs.turns.catching_up import CatchingUp
from bot.jobs.turns.deciding import Deciding
from bot.jobs.turns.folding import FOLD, Folding
from bot.jobs.turns.known_problems import KnownProblems
from bot.jobs.turns.moving import Moving
from bot.jobs.turns.proposing import Proposing
from bot.jobs.turns.quotas import Quotas
from bot.jobs.turns.responding import Responding
from bot.jobs.turns.with_model import WithModel
from bot.queue.inbox import DRAIN
from bot.queue.jobs import Handler
from bot.slack.boards import Boards
from bot.slack.budget import StreamBudget
from bot.slack.files import Files
from bot.slack.intake import HOME
from bot.slack.whispers import WHISPER
from bot.store.agenda import Agenda
from bot.store.cancelling import cancel_until_done
from bot.wiring.articles import serving_knowledge
from bot.wiring.common import Common
from bot.wiring.desk import open_desk
from bot.wiring.everyday import open_everyday
from bot.wiring.model import open_model
from bot.wiring.tools import Toolboxes, toolboxes
from tools.knowledge.library import Knowledge
from tools.likeness import Likeness
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Desk
from tools.tickets.watches import Watches


@dataclass(frozen=True)
class Working:
    knowledge: Knowledge
    tasks: list[asyncio.Task[None]]


@dataclass(frozen=True)
class Services:
    """What the worker has beyond the common parts."""

    model: Breaker | None
    knowledge: Knowledge
    likeness: Likeness
    desk: Desk
    watches: Watches
    tools: Toolboxes
    staff: Staff
    board: TicketBoard | None
    incidents: Incidents
    alerts: Alerts
    notices: Notices
    home: Home


@asynccontextmanager
async def working(parts: Common) -> AsyncIterator[Working]:
    settings, lease = parts.settings, parts.settings.lease_seconds
    async with AsyncExitStack() as stack:
        services = await _services(parts, stack)
        slow, quick = _turn_jobs(parts, services) | _desk_jobs(parts, services), _click_jobs(parts, services)
        sweeping = asyncio.create_task(
            parts.quick.sweep(lease / 4, parts.inbox.wake_stalled, parts.proposals.settle_due)
        )
        listening = asyncio.create_task(parts.intake.stops.listen())
        stack.push_async_callback(cancel_until_done, sweeping, listening, grace=1)
        tasks = [
            listening,
            await stack.enter_async_context(parts.lanes.working(slow)),
            await stack.enter_async_context(parts.quick.working(quick)),
        ]
        stack.callback(parts.lanes.stop, settings.shutdown_seconds)
        stack.callback(parts.quick.stop, settings.shutdown_seconds)
        yield Working(services.knowledge, tasks)


async def _services(parts: Common, stack: AsyncExitStack) -> Services:
    settings, redis, enter = parts.settings, parts.redis, stack.enter_async_context
    model = await enter(Breaker(await enter(open_model(settings)))) if settings.has_model else None
    knowledge = await enter(serving_knowledge(settings, redis, parts.quick))
    desk = await enter(open_desk(settings, redis))
    everyday, everyday_services = await enter(open_everyday(settings, redis))
    watches = Watches(redis, desk, settings.ticket_system)
    staff_words = parts.languages.for_staff(settings.staff_locale)
    staff = Staff(settings.it_channel, staff_words, parts.channels, Boards(redis, parts.posts))
    board = TicketBoard(redis, desk, staff, watches) if isinstance(desk, BuiltinDesk) else None
    incidents = Incidents(redis, Agenda(redis, "deskhand:incidents:due", settings.lease_seconds))
    for_tools = {
        Desk: desk,
        Watches: watches,
        Knowledge: knowledge,
        Staff: staff,
        TicketBoard: board,
        Incidents: incidents,
    }
    tools = toolboxes(settings, for_tools | everyday_services, everyday)
    likeness = Likeness(knowledge)
    alerts = Alerts(redis, staff, incidents, likeness, parts.languages)
    notices = Notices(redis, parts.inbox, parts.people, parts.posts, parts.history, desk.numbering)
    home = Home(redis, parts.quick, parts.people, parts.languages, parts.proposals, tools.runnable)
    return Services(model, knowledge, likeness, desk, watches, tools, staff, board, incidents, alerts, notices, home)


def _turn_jobs(parts: Common, services: Services) -> dict[str, Handler]:
    settings, posts, history, inbox = parts.settings, parts.posts, parts.history, parts.inbox
    model, toolbox, numbering = services.model, services.tools.offered, services.desk.numbering
    quotas = Quotas(parts.redis, settings.messages_per_minute, settings.daily_tokens_per_person, settings.daily_tokens)
    proposing = Proposing(parts.proposals, posts, services.staff.boards, settings.card_seconds)
    briefing = Briefing(
        None if "search_kb" in settings.disabled_tools else services.knowledge, parts.proposals, history
    )
    files = Files(posts.api, settings.network(), settings.read_images)
    stops, seconds = parts.intake.stops, settings.turn_seconds
    responding = Responding(
        WithModel(model, toolbox, briefing, files, proposing, quotas, stops, seconds) if model else None,
        Basic(toolbox, proposing, parts.languages, services.tools.catalogue),
        briefing,
        KnownProblems(services.incidents, services.likeness),
        parts.languages,
        settings.it_channel,
    )
    catching_up, moving = CatchingUp(posts, parts.people, parts.intake), Moving(posts, parts.people, inbox, history)
    folding = Folding(model, history, inbox, parts.lanes, quotas, seconds)
    answering = Answering(
        parts.redis,
        parts.people,
        parts.languages,
        posts,
        StreamBudget(parts.redis, settings.streams_per_minute),
        parts.intake.threads,
        history,
        inbox,
        Deciding(history, quotas, parts.channels, catching_up, moving, proposing, responding),
        folding,
        services.alerts,
        numbering,
    )
    lanes = Lanes(inbox, posts.api, answering, Outcomes(history, inbox, numbering), services.notices, folding)
    tidying = Tidying(posts, inbox, parts.lanes)
    parts.quick.every(settings.settle_seconds / 4, "tidy_due", tidying.tidy_due)
    return {DRAIN: lanes.drain, FOLD: folding.fold, TIDY: tidying.tidy}


def _click_jobs(parts: Common, services: Services) -> dict[str, Handler]:
    settings, proposals, people, languages = parts.settings, parts.proposals, parts.people, parts.languages
    staff, toolbox = services.staff, services.tools.runnable
    access = Access(proposals, services.tools.catalogue, toolbox, people, staff.words)
    settling = Settling(
        proposals,
        Acting(proposals, toolbox, people, settings.settle_seconds),
        Approving(
            proposals, parts.channels, staff.boards, services.notices, languages, staff.words, settings.approval_seconds
        ),
        HandingOver(proposals, staff, desk_is_built_in=services.board is not None),
        [access.follow, lambda proposal: services.home.refresh(proposal.person)],
        Drawing(parts.posts, staff.boards, parts.channels, people, languages),
        parts.inbox,
    )
    return {SETTLE: settling.settle, WHISPER: parts.intake.whispers.send, HOME: services.home.publish}


def _desk_jobs(parts: Common, services: Services) -> dict[str, Handler]:
    settings, redis, people, languages, jobs = parts.settings, parts.redis, parts.people, parts.languages, parts.lanes
    agenda = Agenda(redis, f"{services.watches.prefix}:due", settings.poll_seconds)
    updates = Updates(
        redis, services.desk, services.watches, agenda, jobs, people, languages, services.notices, services.home
    )
    announcing = Announcing(services.incidents, services.staff, people, languages, services.notices, jobs)
    soon = min(settings.poll_seconds, settings.lease_seconds / 4)
    parts.quick.every(soon if services.board else settings.poll_seconds, "poll", updates.poll)
    records = Records(redis, services.staff, services.likeness, settings.audit_days)
    parts.quick.every(settings.poll_seconds, "records", records.tend)
    if settings.it_channel:
        parts.quick.every(soon, "announce_due", announcing.announce_due)
        parts.quick.every(settings.poll_seconds, "alerts", services.alerts.look)
    if settings.it_channel and services.board:
        parts.quick.every(soon, "ticket_board", services.board.refresh)
    return {UPDATE: updates.check, ANNOUNCE: announcing.announce}

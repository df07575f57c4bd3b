"""The parts that both halves of Deskhand use, and the receiving half."""

from dataclasses import dataclass

from redis.asyncio import Redis

from bot.agent.history import History
from bot.approvals.proposals import Proposals
from bot.queue.inbox import Inbox
from bot.queue.jobs import Jobs
from bot.settings import Settings
from bot.slack.api import SlackApi
from bot.slack.card_clicks import CardClicks
from bot.slack.channels import Channels
from bot.slack.doubts import Doubts
from bot.slack.identity import Bot, People
from bot.slack.intake import Intake
from bot.slack.posts import Posts
from bot.slack.presses import Presses
from bot.slack.stops import Stops
from bot.slack.threads import Threads
from bot.slack.whispers import Whispers
from bot.slack.words import Languages


@dataclass(frozen=True)
class Common:
    settings: Settings
    redis: Redis
    lanes: Jobs
    quick: Jobs
    """Clicks have slots of their own, so that they never wait behind turns."""
    inbox: Inbox
    proposals: Proposals
    history: History
    posts: Posts
    people: People
    channels: Channels
    languages: Languages
    intake: Intake


def common(settings: Settings, redis: Redis, api: SlackApi, bot: Bot, lanes: Jobs, quick: Jobs) -> Common:
    inbox = Inbox(redis, lanes, settings.lease_seconds)
    proposals = Proposals(redis, quick, settings.lease_seconds, settings.audit_days)
    history = History(redis, settings.history_days, settings.history_tokens)
    threads = Threads(redis, settings.history_days)
    people = People(api, redis, bot, settings.allow_guests)
    posts = Posts(api, bot, Doubts(redis, settings.settle_seconds))
    channels = Channels(api)
    languages = Languages(settings.help_contact)
    whispers = Whispers(quick, people, languages)
    card_clicks = CardClicks(proposals, people, channels, whispers)
    presses = Presses(
        redis,
        people,
        languages,
        threads,
        history,
        inbox,
        proposals,
        card_clicks,
        whispers,
        settings.card_seconds,
        settings.disabled_tools,
    )
    intake = Intake(bot, threads, inbox, quick, card_clicks, presses, whispers, Stops(redis), settings.help_channels)
    return Common(settings, redis, lanes, quick, inbox, proposals, history, posts, people, channels, languages, intake)

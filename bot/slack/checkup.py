"""Whether the Slack app is set up as the manifest says."""

import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from urllib.parse import quote

import yaml

from bot.settings import Settings
from bot.slack.api import Json, SlackApi, SlackDown, SlackRefused
from bot.slack.channels import Channels
from bot.slack.identity import identify
from tools.findings import Finding

OPTIONAL = {"assistant:write": "suggested prompts and the stop button", "files:read": "attachments"}
REINSTALL = "Add it under OAuth & Permissions, then reinstall the app."


def manifest() -> Json:
    return dict(yaml.safe_load(files(__package__).joinpath("manifest.yml").read_text(encoding="utf-8")))


def creation_link() -> str:
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(json.dumps(manifest(), separators=(',', ':')))}"


async def check_slack(api: SlackApi, settings: Settings) -> list[Finding]:
    await identify(api)
    granted = str((await api.raw("auth.test")).headers.get("x-oauth-scopes", "")).replace(" ", "").split(",")
    missing = [
        Finding("warning", f"Without the scope {scope} there are no {OPTIONAL[scope]}.", REINSTALL)
        if scope in OPTIONAL
        else Finding("fault", f"The app lacks the scope {scope}.", REINSTALL)
        for scope in manifest()["oauth_config"]["scopes"]["bot"]
        if scope not in granted
    ]
    scopes = missing or [Finding("ok", "It has every scope in the manifest.")]
    return [Finding("ok", "Slack accepts SLACK_BOT_TOKEN."), *scopes, await _transport(api, settings)]


async def check_channels(api: SlackApi, channels: Mapping[str, str], help_channels: Iterable[str]) -> list[Finding]:
    """`channels` are the private ones' ids, by what each is called in a finding."""
    fix = "Use a private channel that is not shared outside, and invite the bot to it."
    faults = {name: await Channels(api).fault(id) for name, id in channels.items()}
    return [
        Finding("fault", f"{name} {fault}.", fix) if fault else Finding("ok", f"{name} is private, with the bot in it.")
        for name, fault in faults.items()
    ] + [await _heard_in(api, id) for id in help_channels]


async def _heard_in(api: SlackApi, channel: str) -> Finding:
    try:
        await api.call("conversations.history", channel=channel, limit=1)
    except SlackRefused:
        return Finding("fault", f"The bot is not in {channel} of HELP_CHANNELS.", "Check the id, and invite the bot.")
    return Finding("ok", f"The bot is in the help channel {channel}.")


async def _transport(api: SlackApi, settings: Settings) -> Finding:
    if not settings.slack_app_token:
        if settings.slack_signing_secret:
            return Finding("ok", "Events come by signed HTTP. Only a request from Slack can prove the signing secret.")
        return Finding("fault", "Events have no way in.", "Set SLACK_APP_TOKEN, or SLACK_SIGNING_SECRET for HTTP.")
    try:
        await api.call("apps.connections.open", token=settings.slack_app_token)
    except (SlackRefused, SlackDown) as error:
        fix = "Under Basic Information, make an app-level token with the scope connections:write."
        return Finding("fault", f"Slack did not accept SLACK_APP_TOKEN ({error.code}).", fix)
    return Finding("ok", "Slack accepts SLACK_APP_TOKEN, for Socket Mode.")

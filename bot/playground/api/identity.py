"""The methods that say who the app and its users are, and where the app may connect."""

from bot.playground.api.call import Call
from bot.playground.blocks import Json
from bot.playground.payloads import user_object


def auth_test(call: Call) -> Json:
    workspace = call.workspace
    return {
        "url": "https://playground.slack.invalid/",
        "team": "Playground",
        "team_id": workspace.team_id,
        "user": workspace.users[workspace.bot_user_id].name,
        "user_id": workspace.bot_user_id,
        "bot_id": workspace.bot_id,
        "is_enterprise_install": False,
    }


def users_info(call: Call) -> Json:
    email = "users:read.email" in call.scopes
    return {"user": user_object(call.user("user"), email=email, locale=call.flag("include_locale"))}


def connections_open(call: Call) -> Json:
    return {"url": call.socket_url}

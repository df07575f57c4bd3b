"""The agent surface: a thread's status, and the prompts suggested in a DM."""

from bot.playground.api.call import Call, Refusal
from bot.playground.api.schema import enforce, list_of, one_of, record, string
from bot.playground.blocks import Json
from bot.playground.workspace import Change

STATUSES = one_of("processing", "active", "suspended", "closed")

_PROMPTS = list_of(record({"title": string(3000), "message": string(3000)}), 4)


def set_status(call: Call) -> Json:
    if not call.agent_features:
        raise Refusal("feature_disabled", blameless=True)
    # Declaring an app as an agent is what grants this scope, and an operator may choose not to.
    if "assistant:write" not in call.scopes:
        raise Refusal("not_authorized", blameless=True)
    channel, thread_ts = call.channel("channel_id"), call.required("thread_ts", "thread_ts_required")
    call.thread_ts(channel)
    status = call.required("status")
    enforce(STATUSES, status, "/status", "invalid_arguments")
    enforce(string(200, 0), call.optional("title"), "/title", "invalid_arguments")
    if "loading_messages" in call.arguments:
        raise Refusal("invalid_arguments", "a session has no loading messages")
    if call.optional("initiator_user_id"):
        call.user("initiator_user_id")
    call.workspace.set_status(channel.id, thread_ts, status)
    return {}


def suggest_prompts(call: Call) -> Json:
    if not call.agent_features:
        raise Refusal("not_agent_app", blameless=True)
    channel = call.channel("channel_id")
    if channel.kind != "im" or call.optional("thread_ts"):
        raise Refusal("invalid_arguments", "prompts belong to a DM, not to a channel or a thread")
    enforce(_PROMPTS, call.arguments.get("prompts"), "/prompts", "invalid_arguments")
    call.workspace.prompts[channel.id] = call.arguments["prompts"]
    call.workspace.announce(Change("session"))
    return {}

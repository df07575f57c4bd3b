"""The agent surface: a thread's status."""

from bot.playground.api.call import Call, Refusal
from bot.playground.api.schema import enforce, one_of, string
from bot.playground.blocks import Json

STATUSES = one_of("processing", "active", "suspended", "closed")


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

"""Modals and the Home tab: the `views.*` methods."""

from bot.playground.api.block_kit import valid_view
from bot.playground.api.call import Call, Refusal
from bot.playground.blocks import Json
from bot.playground.payloads import view_object
from bot.playground.workspace import View

TRIGGER_SECONDS = 3


def _replace(call: Call, user_id: str, view: View | None, kind: str) -> Json:
    content = valid_view(call.arguments.get("view"), kind)
    if view and call.optional("hash") not in ("", view.hash):
        raise Refusal("hash_conflict", blameless=True)
    return {"view": view_object(call.workspace, call.workspace.show_view(user_id, content, view))}


def open_modal(call: Call) -> Json:
    workspace = call.workspace
    trigger = workspace.triggers.get(call.required("trigger_id"))
    if trigger is None:
        raise Refusal("invalid_trigger_id")
    if trigger.opened_view:
        raise Refusal("exchanged_trigger_id")
    if workspace.now() - trigger.at > TRIGGER_SECONDS:
        raise Refusal("expired_trigger_id")
    result = _replace(call, trigger.user, None, "modal")
    trigger.opened_view = True
    return result


def publish(call: Call) -> Json:
    user = call.user("user_id")
    return _replace(call, user.id, call.workspace.homes.get(user.id), "home")

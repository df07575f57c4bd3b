"""A proposal as a card: all that will be sent, and its present state."""

import json
from typing import Any

from bot.approvals.proposal import Proposal, State
from bot.slack import blocks
from bot.slack.api import Json
from bot.slack.buttons import DECLINE, press
from bot.slack.posts import Post
from bot.slack.safe_text import linked_text
from bot.slack.words import Words

CONFIRM, CANCEL, APPROVE = "confirm", "cancel", "approve"
CARD_FIELDS = 18  # Each takes two blocks or more, and Slack allows a message 50.
CARD_CHARACTERS = 9000  # Slack refuses a whole message at about 13,000, and a decline's reason must still fit.


def card(proposal: Proposal, words: Words) -> Post:
    title, status, body = title_of(proposal, words), status_line(proposal, words), body_of(proposal, words)
    if proposal.state is State.PENDING:
        return Post(proposal.id, title, [*body, *_buttons(proposal, words), blocks.context(status)])
    receipt = proposal.receipt
    if proposal.links and receipt.get("url") and receipt.get("ticket_id"):
        body.append(blocks.linked(linked_text(str(receipt["ticket_id"]), str(receipt["url"]))))
    if proposal.masked:
        body.append(blocks.context(words("reply.masked")))
    return Post(proposal.id, status, [*body, *blocks.sections(status), *_buttons(proposal, words)])


def approvers_card(proposal: Proposal, words: Words) -> Post:
    asks = words("card.asks", name=proposal.name, id=proposal.email or proposal.person)
    body = body_of(proposal.model_copy(update={"then": None, "detail": None}), words)
    if proposal.state is State.AWAITING:
        ending = [blocks.actions(press(words, APPROVE, proposal.id, primary=True), press(words, DECLINE, proposal.id))]
    else:
        ending = blocks.sections(status_line(proposal, words))
    return Post(f"{proposal.id}-approvers", asks, [body[0], *blocks.sections(asks), *body[1:], *ending])


def fits(proposal: Proposal, words: Words) -> bool:
    fields = _fields(proposal, words)
    return len(fields) <= CARD_FIELDS and sum(len(label) + len(value) for label, value in fields) <= CARD_CHARACTERS


def status_line(proposal: Proposal, words: Words) -> str:
    approved = proposal.decided_by and proposal.state is not State.DECLINED
    lines = [
        words("card.approved", approver=proposal.decided_by) if approved else "",
        _state(proposal, words),
        words("card.handed_over") if proposal.handed_over else "",
        words("card.unseen") if proposal.unseen else "",
    ]
    return "\n".join(filter(None, lines))


def _state(proposal: Proposal, words: Words) -> str:
    if proposal.state is State.DONE:
        receipt = proposal.receipt
        return words.get(f"{proposal.tool}.{receipt.get('outcome')}", **receipt) or words("card.done")
    failure = proposal.failure
    return words(
        f"card.{proposal.state}",
        name=proposal.name,
        minutes=max(1, round((proposal.expires_at - proposal.made_at) / 60)),
        reason=(words.get(f"reason.{failure.phrase}") or failure.message[:500]) if failure else proposal.decline_reason,
        approver=proposal.decided_by,
        reference=proposal.id[:12],
    )


def body_of(proposal: Proposal, words: Words) -> list[Json]:
    body = [blocks.header(title_of(proposal, words))]
    if proposal.detail:
        body.append(blocks.context(proposal.detail[:500]))
    for label, value in _fields(proposal, words):
        body += [blocks.context(label), *blocks.sections(value)]
    return body


def title_of(proposal: Proposal, words: Words) -> str:
    if proposal.recorded_on:  # A grant goes by its application, whichever tool carries it out.
        return words("grant_access.title", **proposal.about)
    own_name = proposal.tool.replace("_", " ").strip().capitalize()
    return words.get(f"{proposal.tool}.title", **proposal.arguments) or own_name


def _fields(proposal: Proposal, words: Words) -> list[tuple[str, str]]:
    in_title = words.phrases.get(f"{proposal.tool}.title", "")
    fields = [
        (words.get(f"argument.{name}") or name, _as_text(value))
        for name, value in (proposal.about | proposal.arguments).items()
        if value is not None and f"{{{name}}}" not in in_title
    ]
    return [*fields, (words("card.then"), proposal.then)] if proposal.then else fields


def _buttons(proposal: Proposal, words: Words) -> list[Json]:
    if not proposal.takes_clicks:
        if proposal.failure and proposal.failure.phrase == "impossible":
            return [blocks.actions(press(words, "create_ticket", proposal.conversation, label="follow_up"))]
        return []
    cancel = blocks.button(words("card.cancel"), CANCEL, proposal.id)
    if proposal.state is State.AWAITING:
        return [blocks.actions(cancel)]
    if proposal.state is State.FAILED:
        return [blocks.actions(blocks.button(words("card.retry"), CONFIRM, proposal.id, "primary"))]
    label = words.get(f"{proposal.tool}.confirm") or words("card.ask" if proposal.approvers else "card.confirm")
    return [blocks.actions(blocks.button(label, CONFIRM, proposal.id, "primary"), cancel)]


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)

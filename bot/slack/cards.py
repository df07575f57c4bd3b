"""A proposal as a card: all that will be sent, and its present state."""

import json
from typing import Any

from bot.approvals.proposal import Proposal, State
from bot.slack import blocks
from bot.slack.api import Json
from bot.slack.posts import Post
from bot.slack.words import Words

CONFIRM, CANCEL = "confirm", "cancel"
CARD_CHARACTERS = 10_000  # Slack refuses a whole message at about 13,000.


def card(proposal: Proposal, words: Words) -> Post:
    title, status = _title(proposal, words), _status(proposal, words)
    body = [blocks.header(title)]
    if proposal.detail:
        body.append(blocks.context(proposal.detail))
    for label, value in _fields(proposal, words):
        body += [blocks.context(label), *blocks.sections(value)]
    if proposal.state is State.PENDING:
        return Post(proposal.id, title, [*body, *_buttons(proposal, words), blocks.context(status)])
    return Post(proposal.id, status, [*body, *blocks.sections(status), *_buttons(proposal, words)])


def fits(proposal: Proposal, words: Words) -> bool:
    fields = _fields(proposal, words)
    return len(fields) <= 18 and sum(len(label) + len(value) for label, value in fields) <= CARD_CHARACTERS


def _title(proposal: Proposal, words: Words) -> str:
    return words.get(f"{proposal.tool}.title", **proposal.arguments) or words("card.title", tool=proposal.tool)


def _fields(proposal: Proposal, words: Words) -> list[tuple[str, str]]:
    in_title = words.phrases.get(f"{proposal.tool}.title", "")
    fields = [
        (words.get(f"argument.{name}") or name, _as_text(value))
        for name, value in proposal.arguments.items()
        if value is not None and f"{{{name}}}" not in in_title
    ]
    return [*fields, (words("card.then"), proposal.then)] if proposal.then else fields


def _status(proposal: Proposal, words: Words) -> str:
    if proposal.state is State.DONE:
        receipt = proposal.result if isinstance(proposal.result, dict) else {}
        return words.get(f"{proposal.tool}.{receipt.get('outcome')}", **receipt) or words("card.done")
    failure = proposal.failure
    return words(
        f"card.{proposal.state}",
        name=proposal.name,
        minutes=max(1, round((proposal.expires_at - proposal.made_at) / 60)),
        reason=failure and (words.get(f"reason.{failure.phrase}") or failure.message[:500]),
        reference=proposal.id[:12],
    )


def _buttons(proposal: Proposal, words: Words) -> list[Json]:
    if not proposal.takes_clicks:
        return []
    if proposal.state is State.FAILED:
        return [blocks.actions(blocks.button(words("card.retry"), CONFIRM, proposal.id, "primary"))]
    label = words.get(f"{proposal.tool}.confirm") or words("card.confirm")
    confirm = blocks.button(label, CONFIRM, proposal.id, "primary")
    return [blocks.actions(confirm, blocks.button(words("card.cancel"), CANCEL, proposal.id))]


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)

"""The few events of the bot's log that someone trying the demo wants to see, as short lines."""

from collections.abc import Mapping
from typing import Any

Event = Mapping[str, Any]

_BOOKKEEPING = frozenset({"event", "level", "timestamp", "person", "raised_at"})


def step_line(event: Event) -> str | None:
    if event["event"] == "tool":
        return f"tool {event['tool']}: {event.get('code') or 'ok'}"
    if event["event"] == "card":
        return f"card {event['tool']}: {event['state']}"
    return None


def trouble_line(event: Event) -> str | None:
    if event["level"] not in ("warning", "error"):
        return None
    facts = (f"{name}={value}" for name, value in event.items() if name not in _BOOKKEEPING)
    return " ".join([f"{event['level']}: {event['event']}", *facts])

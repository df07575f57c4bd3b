"""Failures that a test schedules for Web API calls."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from bot.playground.blocks import Json


class Fault(Enum):
    RATE_LIMIT = auto()
    SERVER_ERROR = auto()
    DROP_BEFORE = auto()
    DROP_AFTER = auto()


How = Fault | str | asyncio.Event
"""A fault, a Slack error code, or an event that holds the call until it is set."""


@dataclass(eq=False)
class Rule:
    method: str
    how: How
    times: int | None
    when: Callable[[Json], bool] | None


def take_fault(rules: list[Rule], method: str, arguments: Json) -> How | None:
    """Spend one use of the first rule that fits this call."""
    for rule in rules:
        if rule.method == method and rule.times != 0 and (rule.when is None or rule.when(arguments)):
            if rule.times is not None:
                rule.times -= 1
            return rule.how
    return None

"""The date and time where the employee is."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from tools.registry import Caller, ToolError, tool

Zone = Annotated[str | None, Field(max_length=64, description="IANA name. Default: the employee's own.")]


@dataclass(frozen=True)
class Now:
    time: str
    weekday: str
    time_zone: str


@tool(read_only=True, shareable=True)
async def get_current_time(caller: Caller, time_zone: Zone = None) -> Now:
    """The current date and time."""
    try:
        now = datetime.now(ZoneInfo(time_zone or caller.time_zone))
    except (ZoneInfoNotFoundError, ValueError, OSError):  # The name is looked up as a file.
        if time_zone:
            raise ToolError("invalid_arguments", "No such time zone. Use a name like Asia/Shanghai.") from None
        now = datetime.now(UTC)  # Slack's list of zones can be newer than this machine's.
    return Now(now.isoformat(timespec="seconds"), now.strftime("%A"), str(now.tzinfo))

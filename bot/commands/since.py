"""Reads the `--since` option."""

import re
import time
from datetime import UTC, datetime

from bot.errors import SetupError

SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def moment_of(since: str) -> float:
    """A date or time with no offset is in UTC."""
    if span := re.fullmatch(r"([0-9]{1,9})([mhdw])", since.strip()):
        return max(0, time.time() - int(span[1]) * SECONDS[span[2]])
    try:
        given = datetime.fromisoformat(since.strip())
    except ValueError:
        raise SetupError(f"--since takes a span or a date, such as 24h, 7d or 2027-01-01, not {since!r}.") from None
    if (moment := given.replace(tzinfo=given.tzinfo or UTC).timestamp()) > time.time():
        raise SetupError(f"--since {since} is in the future. Times are in UTC.")
    return moment

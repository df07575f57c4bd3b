"""The time is told in the asker's zone."""

import calendar
import time
from datetime import datetime

import pytest

from tools import Caller, ToolError


@pytest.mark.parametrize(
    ("own", "asked", "zone", "offset"),
    [
        ("Asia/Shanghai", None, "Asia/Shanghai", "+08:00"),
        ("Asia/Shanghai", "Asia/Kolkata", "Asia/Kolkata", "+05:30"),
        ("Mars/Olympus", None, "UTC", "+00:00"),
    ],
)
async def test_the_time_is_now_and_names_its_zone(use, own, asked, zone, offset):
    told = await use("get_current_time", Caller("U1", "Alice", time_zone=own), time_zone=asked)
    now = datetime.fromisoformat(told["time"])

    assert abs(now.timestamp() - time.time()) < 10
    assert (told["time"][-6:], told["time_zone"], told["weekday"]) == (offset, zone, calendar.day_name[now.weekday()])


@pytest.mark.parametrize("zone", ["Beijing", "Asia", "../UTC", "zone.tab"])
async def test_an_unknown_zone_is_refused(use, zone):
    with pytest.raises(ToolError, match="No such time zone"):
        await use("get_current_time", time_zone=zone)

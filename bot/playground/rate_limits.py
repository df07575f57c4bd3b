"""Counts calls in sliding windows, and says how long a caller who is over the limit must wait."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    calls: int
    seconds: float
    per_channel: bool = False


class RateLimits:
    def __init__(self) -> None:
        self._windows: defaultdict[tuple[str, Rate, str], deque[float]] = defaultdict(deque)

    def admit(self, method: str, rates: tuple[Rate, ...], channel: str, now: float) -> int:
        """Count the call and return 0, or return the `Retry-After` seconds."""
        windows = {rate: self._windows[method, rate, channel if rate.per_channel else ""] for rate in rates}
        wait = 0
        for rate, window in windows.items():
            while window and window[0] + rate.seconds <= now:
                window.popleft()
            if len(window) >= rate.calls:
                wait = max(wait, math.ceil(window[0] + rate.seconds - now))
        if not wait:
            for window in windows.values():
                window.append(now)
        return wait

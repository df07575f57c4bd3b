"""When the running tool's time is up. Cancelling it takes a few turns of the event loop, and this takes none."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_DEADLINE = ContextVar("deadline", default=math.inf)


@contextmanager
def deadline_in(seconds: float) -> Iterator[None]:
    token = _DEADLINE.set(time.time() + seconds)
    try:
        yield
    finally:
        _DEADLINE.reset(token)


def is_late() -> bool:
    return time.time() > _DEADLINE.get()

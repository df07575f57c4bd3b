"""Follows the bot from outside, by its log, its metrics and the workspace, to tell when it has finished."""

import time
from collections import deque

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from bot.playground.journal import Event, step_line, trouble_line
from bot.playground.workspace import Change, Workspace

QUIET_SECONDS = 0.15
EXPECTED_SECONDS = 3


class Activity:
    def __init__(self, workspace: Workspace) -> None:
        self.lines: deque[str] = deque()
        """Tool calls and the like that are yet to be shown."""
        self._writing: set[str] = set()
        self._busy_until = 0.0
        self._workspace = workspace
        workspace.subscribe(self._changed)

    def observe(self, event: Event) -> None:
        if line := step_line(event) or trouble_line(event):
            self.lines.append(line)
        if event["event"] == "card":
            self.expect_change()
            if event["state"] in ("confirmed", "running"):
                self._writing.add(event["key"])
            else:
                self._writing.discard(event["key"])

    def expect_change(self) -> None:
        """A click is answered by a job that no metric counts, so all that we can wait for is its effect."""
        self._busy_for(EXPECTED_SECONDS)

    async def is_busy(self, port: int) -> bool:
        return await _unanswered(port) > 0 or self.is_stirring()

    def is_stirring(self) -> bool:
        return bool(self._writing) or time.monotonic() < self._busy_until

    def _changed(self, change: Change) -> None:
        form_closed = change.view and change.view.id not in self._workspace.views
        if not form_closed:  # That is only the acknowledgement, and the effect is still to come.
            self._busy_for(QUIET_SECONDS)

    def _busy_for(self, seconds: float) -> None:
        self._busy_until = time.monotonic() + seconds


async def _unanswered(port: int) -> float:
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/metrics") as reply:
        metrics = {family.name: family for family in text_string_to_metric_families(await reply.text())}
    return metrics["deskhand_queue_depth"].samples[0].value

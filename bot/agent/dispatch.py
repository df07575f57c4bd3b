"""Turns the model's calls into results: reads run side by side, and actions only become proposals."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

import structlog

from bot.agent import notes
from bot.agent.model import Message, ToolCall
from tools.registry import Caller, Preview, Tool, ToolError
from tools.toolbox import Call, Schema, Toolbox

log = structlog.get_logger()

CALLS_PER_ROUND = 10
SAME_CALL_LIMIT = 2
RESULT_CHARACTERS = 16_000


class NeedsPrivacy(Exception):
    """The model called a private tool where others can read. None of that round's calls has run."""


class Host(Protocol):
    """The turn in which the tools run."""

    id: str
    caller: Caller
    shared: bool

    @property
    def holds_private(self) -> bool: ...

    def running(self, tool: Tool) -> AbstractContextManager[None]: ...

    def received(self, tool: Tool, data: Any) -> Any:
        """Sees each successful result, and returns it as the model should see it."""

    async def propose(self, call: Call, preview: Preview) -> str:
        """Returns what the model is told."""


class Dispatcher:
    """For one turn."""

    def __init__(self, toolbox: Toolbox, host: Host) -> None:
        self._toolbox = toolbox
        self._host = host
        self._made: Counter[str] = Counter()
        self._runs: Counter[str] = Counter()

    @property
    def schemas(self) -> list[Schema]:
        return [schema for schema in self._toolbox.schemas if not self._withheld(self._toolbox.find(schema.name))]

    async def run(self, calls: Sequence[ToolCall], cut_off: bool) -> list[Message]:
        outcomes = await self.outcomes(calls, cut_off)
        return [Message("tool", result_text(got), call_id=call.id) for call, got in zip(calls, outcomes, strict=True)]

    async def outcomes(self, calls: Sequence[ToolCall], cut_off: bool = False) -> list[Any]:
        """Each call's data, or its `ToolError`."""
        checked = [self._check(call, place, cut_off) for place, call in enumerate(calls)]
        if self._host.shared and any(isinstance(call, Call) and not call.tool.shareable for call in checked):
            raise NeedsPrivacy
        outcomes = await asyncio.gather(*map(self._attempt, checked))
        for place, (call, outcome) in enumerate(zip(checked, outcomes, strict=True)):
            if isinstance(call, Call) and isinstance(outcome, Preview):
                outcomes[place] = await self._as_proposal(call, outcome)  # One by one, so cards keep their order.
        return outcomes

    def _withheld(self, tool: Tool) -> bool:
        return tool.leaves_company and self._host.holds_private

    def _check(self, asked: ToolCall, place: int, cut_off: bool) -> Call | ToolError:
        try:
            if cut_off or place >= CALLS_PER_ROUND:
                raise ToolError("invalid_arguments", notes.CUT_OFF if cut_off else notes.TOO_MANY_CALLS)
            call = self._toolbox.parse(asked.name, asked.arguments)
            if self._withheld(call.tool):
                raise ToolError("permission_denied", notes.WITHHELD)
            same = json.dumps([asked.name, call.arguments])
            self._made[same] += 1
            # A read may be worth one more try. A second copy of an action would be a second card.
            if self._made[same] > (SAME_CALL_LIMIT if call.tool.read_only else 1):
                raise ToolError("invalid_arguments", notes.REPEATED)
        except ToolError as error:
            known = any(schema.name == asked.name for schema in self._toolbox.schemas)
            log.info("tool", tool=asked.name if known else "?", code=error.code)  # The model wrote that name.
            return error
        return call

    async def _attempt(self, call: Call | ToolError) -> Any:
        """A read's data, an action's `Preview`, or a `ToolError`."""
        if isinstance(call, ToolError):
            return call
        tool, host, started = call.tool, self._host, time.monotonic()
        self._runs[tool.name] += 1
        key = f"{host.id}-{tool.name}-{self._runs[tool.name]}"  # The same in a rerun, however it is worded.
        outcome: Any
        try:
            with host.running(tool):
                if tool.needs_click:
                    outcome = await self._toolbox.preview(call, host.caller)
                else:
                    outcome = host.received(tool, await self._toolbox.run(call, host.caller, key))
        except Exception as error:
            outcome = as_tool_error(tool.name, error)
        code = outcome.code if isinstance(outcome, ToolError) else None
        log.info("tool", tool=tool.name, seconds=time.monotonic() - started, code=code)
        return outcome

    async def _as_proposal(self, call: Call, preview: Preview) -> Any:
        try:
            return {"status": await self._host.propose(call, preview)}
        except ToolError as error:
            return error


def as_tool_error(tool: str, error: Exception) -> ToolError:
    """An exception's own text stops here: it can hold anything."""
    if isinstance(error, ToolError):
        return error
    if isinstance(error, TimeoutError):
        return ToolError("tool_timeout", notes.TIMED_OUT, "tool_timeout")
    log.warning("tool_raised", tool=tool, error=error)
    return ToolError("tool_failed", notes.FAILED, "tool_failed")


def result_text(outcome: Any) -> str:
    if isinstance(outcome, ToolError):
        return _json({"ok": False, "error": outcome.code, "message": outcome.message[:RESULT_CHARACTERS]})
    if len(text := _json({"ok": True, "data": outcome})) <= RESULT_CHARACTERS:
        return text
    return _json({"ok": True, "data": _json(outcome)[:RESULT_CHARACTERS], "message": notes.SHORTENED})


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

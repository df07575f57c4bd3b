"""Turns the model's calls into results: reads run side by side, and actions only become proposals."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import structlog

from bot.agent import notes
from bot.agent.model import Message, ToolCall
from tools.registry import Caller, Preview, Tool, ToolError
from tools.toolbox import Call, Toolbox

log = structlog.get_logger()

CALLS_PER_ROUND = 10
SAME_CALL_LIMIT = 2
RESULT_CHARACTERS = 16_000


class NeedsPrivacy(Exception):
    """The model called a private tool where others can read. None of that round's calls has run."""


class Dispatcher:
    """For one turn. `propose` returns what the model is told; `on_result` sees each successful read."""

    def __init__(
        self,
        toolbox: Toolbox,
        caller: Caller,
        shared: bool,
        propose: Callable[[Call, Preview], Awaitable[str]],
        on_result: Callable[[Tool, Any], None],
    ) -> None:
        self.schemas = toolbox.schemas
        self._toolbox = toolbox
        self._caller = caller
        self._shared = shared
        self._propose = propose
        self._on_result = on_result
        self._made: Counter[str] = Counter()

    async def run(self, calls: Sequence[ToolCall], cut_off: bool) -> list[Message]:
        checked = [self._check(call, place, cut_off) for place, call in enumerate(calls)]
        if self._shared and any(isinstance(call, Call) and not call.tool.shareable for call in checked):
            raise NeedsPrivacy
        outcomes = await asyncio.gather(*map(self._attempt, checked))
        results = []
        for asked, call, outcome in zip(calls, checked, outcomes, strict=True):
            if isinstance(call, Call) and isinstance(outcome, Preview):
                outcome = await self._as_proposal(call, outcome)  # One by one, so that cards keep their order.
            results.append(Message("tool", result_text(outcome), call_id=asked.id))
        return results

    def _check(self, asked: ToolCall, place: int, cut_off: bool) -> Call | ToolError:
        try:
            if cut_off or place >= CALLS_PER_ROUND:
                raise ToolError("invalid_arguments", notes.CUT_OFF if cut_off else notes.TOO_MANY_CALLS)
            call = self._toolbox.parse(asked.name, asked.arguments)
            same = json.dumps([asked.name, call.arguments])
            self._made[same] += 1
            # A read may be worth one more try. A second copy of an action would be a second card.
            if self._made[same] > (SAME_CALL_LIMIT if call.tool.read_only else 1):
                raise ToolError("invalid_arguments", notes.REPEATED)
        except ToolError as error:
            known = error.code != "unknown_tool" and any(s.name == asked.name for s in self.schemas)
            log.info("tool", tool=asked.name if known else "?", code=error.code)  # The model wrote that name.
            return error
        return call

    async def _attempt(self, call: Call | ToolError) -> Any:
        """A read's data, an action's `Preview`, or a `ToolError`."""
        if isinstance(call, ToolError):
            return call
        started = time.monotonic()
        try:
            if call.tool.read_only:
                outcome = await self._toolbox.run(call, self._caller)
                self._on_result(call.tool, outcome)
            else:
                outcome = await self._toolbox.preview(call, self._caller)
        except Exception as error:
            outcome = as_tool_error(call.tool.name, error)
        code = outcome.code if isinstance(outcome, ToolError) else None
        log.info("tool", tool=call.tool.name, seconds=time.monotonic() - started, code=code)
        return outcome

    async def _as_proposal(self, call: Call, preview: Preview) -> Any:
        try:
            return {"status": await self._propose(call, preview)}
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

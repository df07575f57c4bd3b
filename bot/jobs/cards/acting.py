"""Runs a confirmed action once, and finds out what happened when the sender could not."""

import asyncio
import time
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

import structlog

from bot.agent.dispatch import as_tool_error
from bot.approvals.proposal import Failure, Proposal, State
from bot.approvals.proposals import Proposals
from bot.slack.identity import People
from bot.store.cancelling import cancel_until_done
from tools.registry import Caller, ToolError
from tools.toolbox import Call, Toolbox

log = structlog.get_logger()

LOOKS_BEFORE_UNKNOWN = 4  # In settling times.


@dataclass(frozen=True)
class Acting:
    proposals: Proposals
    toolbox: Toolbox
    people: People
    settle_seconds: float

    async def run(self, proposal: Proposal) -> None:
        person = await self.people.fetch(proposal.person)
        try:
            if person.standing != "admitted" and not proposal.by_program:
                raise ToolError("permission_denied", "This account may no longer use the desk.", "not_admitted")
            call = self.toolbox.restore(proposal.tool, proposal.arguments)
            # An earlier try that seemed lost, or even refused, may have arrived after all.
            doubtful = proposal.maybe_sent or (proposal.sent_at and call.tool.look_up)
            found = await self.toolbox.look_up(call, person.caller, proposal.id) if doubtful else None
        except NotImplementedError:
            return await self._fail(proposal, ToolError("permission_denied", "It may have run already.", "restored"))
        except Exception as error:
            return await self._fail(proposal, as_tool_error(proposal.tool, error))
        # Only the worker that makes this move sends.
        running = await self.proposals.move_try(proposal, State.RUNNING, sent_at=time.time())
        if running and found is not None:
            await self._succeed(running, found)
        elif running:
            await self._send(running, call, person.caller)

    async def recover(self, proposal: Proposal) -> None:
        """Leaves it running, to come up again, while a write might still land."""
        quiet_for = time.time() - (proposal.sent_at or 0) - self.toolbox.timeout
        caller = (await self.people.get(proposal.person)).caller
        try:
            call = self.toolbox.restore(proposal.tool, proposal.arguments)
            found = await self.toolbox.look_up(call, caller, proposal.id)
        except Exception as error:
            log.warning("look_up_failed", key=proposal.id, error=error)
            if isinstance(error, NotImplementedError) or quiet_for > LOOKS_BEFORE_UNKNOWN * self.settle_seconds:
                await self.proposals.move_try(proposal, State.UNKNOWN)
            return
        if found is not None:
            await self._succeed(proposal, found)
        elif quiet_for > self.settle_seconds:
            lost = ToolError("tool_timeout", "It did not get through, and nothing was changed.", "not_sent")
            await self._fail(proposal, lost, maybe_sent=True)

    async def _send(self, proposal: Proposal, call: Call, caller: Caller) -> None:
        try:
            if (left := (proposal.sent_at or 0) + self.toolbox.timeout - time.time()) <= 0:
                raise TimeoutError  # This worker was paused, and its successors count on the silence.
            result = await _strictly_within(left, self.toolbox.run(call, caller, proposal.id))
        except ToolError as error:
            await self._fail(proposal, error)
        except Exception as error:
            log.warning("write_unclear", key=proposal.id, tool=proposal.tool, error=error)
            await self.recover(proposal)
        else:
            await self._succeed(proposal, result)

    async def _succeed(self, proposal: Proposal, result: Any) -> None:
        await self.proposals.move(proposal.id, State.DONE, result=result, failure=None)

    async def _fail(self, proposal: Proposal, error: ToolError, **changes: Any) -> None:
        failure = Failure(code=error.code, message=error.message, phrase=error.phrase)
        await self.proposals.move_try(proposal, State.FAILED, failure=failure, **changes)


async def _strictly_within(seconds: float, work: Coroutine[Any, Any, Any]) -> Any:
    """With no grace, or a worker that wakes from a pause would send a write that was long since given up for lost."""
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task], timeout=seconds)
    finally:
        await cancel_until_done(task, grace=0)
    if task.cancelled():
        raise TimeoutError
    return task.result()

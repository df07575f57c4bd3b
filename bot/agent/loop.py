"""The tool loop: ask the model, run the tools that it calls, append the results, and ask again."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import structlog

from bot.agent.dispatch import Dispatcher
from bot.agent.model import Completion, Message, Model, ModelError
from bot.agent.notes import CANNOT_SEE, system_prompt
from bot.agent.recollection import Recollection
from tools.toolbox import Schema

log = structlog.get_logger()

MAX_ROUNDS = 6


class Loop:
    """One turn. `messages` starts as the question, and holds only whole rounds however the turn ends."""

    def __init__(self, model: Model, earlier: Recollection, question: Message, on_text: Callable[[str], None]):
        self.messages = [question]
        self.tokens = 0
        self._model = model
        self._earlier = earlier
        self._on_text = on_text

    async def run(self, tools: Dispatcher) -> Completion:
        for round in range(1, MAX_ROUNDS + 1):
            last = round == MAX_ROUNDS  # With no tools on offer, the model has to answer.
            completion = await self._ask(round, [] if last else tools.schemas)
            message = completion.message
            if last or not message.calls:
                break
            self.messages += [message, *await tools.run(message.calls, completion.cut_off)]
            if message.text:
                self._on_text("\n\n")
        if message.text.strip():
            self.messages.append(replace(message, calls=()))
        return completion

    async def _ask(self, round: int, schemas: Sequence[Schema], second_try: bool = False) -> Completion:
        started = time.monotonic()
        messages = [*self._earlier.messages, *self.messages]
        try:
            completion = await self._model.complete(system_prompt(), messages, schemas, self._on_text)
        except ModelError as error:
            log.warning("model_failed", round=round, code=error.kind)
            if not self._lighten(error) and (error.kind != "bad_call" or second_try):
                raise
            return await self._ask(round, schemas, second_try or error.kind == "bad_call")
        self.tokens += completion.prompt_tokens + completion.completion_tokens
        log.info(
            "model",
            round=round,
            seconds=time.monotonic() - started,
            finish_reason=completion.finish_reason,
            prompt_tokens=completion.prompt_tokens,
            completion_tokens=completion.completion_tokens,
        )
        return completion

    def _lighten(self, error: ModelError) -> bool:
        """Leaves out what the model may have failed on. False if there is nothing to leave out."""
        question = self.messages[0]
        if error.kind == "overflow" and self._earlier.shorten(self.messages):
            return True
        if question.images and error.kind in ("rejected", "unavailable", "overflow"):
            self.messages[0] = replace(question, images=(), text=f"{question.text}\n{CANNOT_SEE}")
            return True
        return False

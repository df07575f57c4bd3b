"""The terminal's loop: take a line, wait until the bot has finished, show what changed."""

import asyncio
import sys
import textwrap
from contextlib import suppress

from bot.playground.actor import NO_ANSWER, NotPossible, input_state
from bot.playground.blocks import Json
from bot.playground.company.cast import Company
from bot.playground.messages import View
from bot.playground.terminal.activity import Activity
from bot.playground.terminal.keyboard import typed_lines
from bot.playground.terminal.screen import Screen
from bot.playground.terminal.seat import Seat

POLL_SECONDS = 0.05


class Session:
    """`port` is where the bot serves its metrics."""

    def __init__(self, company: Company, activity: Activity, port: int) -> None:
        self._activity = activity
        self._port = port
        self._screen = Screen(company.workspace)
        self._seat = Seat(company, self._screen, activity)
        self._lines = typed_lines()

    async def run(self) -> None:
        """Until `/quit`, or the end of the input."""
        await self._seat.obey("/help")
        with suppress(EOFError):
            while True:
                try:
                    await self._step()
                except NotPossible as refusal:
                    self._screen.note(str(refusal))
        self._screen.note("")  # Ctrl-D leaves the cursor after the prompt.

    async def _step(self) -> None:
        line = ""
        if form := self._seat.person.modal:
            await self._fill(form)
        else:
            await self._seat.obey(line := await self._read(f"\n{self._seat.prompt}"))
        while await self._activity.is_busy(self._port):
            self._show_steps()
            await asyncio.sleep(POLL_SECONDS)
        self._show_news()
        if line == "/home":
            self._show_home()

    async def _fill(self, form: View) -> None:
        person, values = self._seat.person, dict[str, str]()
        self._screen.show(person, form)
        inputs = asking = [block for block in form.blocks if block["type"] == "input"]
        while "submit" in form.content:
            for block in asking:
                if (answer := await self._ask(block)) == "/cancel":
                    return person.close_modal()
                values[block["block_id"]] = answer
            self._activity.expect_change()
            submission = await person.submit({id: value for id, value in values.items() if value})
            if not submission.acked:
                raise NotPossible(NO_ANSWER)
            if not (asking := [block for block in inputs if block["block_id"] in submission.errors]):
                return None
            self._screen.note("\n".join(submission.errors.values()))
        person.close_modal()

    async def _ask(self, block: Json) -> str:
        """Asks again until the form would take the answer, so that the other fields are not lost."""
        element = block["element"]
        options = {option["text"]["text"]: option["value"] for option in element.get("options", [])}
        hint = " / ".join(options) or ("optional" if block.get("optional") else "")
        if initial := element.get("initial_value"):
            self._screen.note(textwrap.indent(initial, "  │ ", lambda _: True))
            hint = "Enter keeps the text above"
        while (answer := await self._read(f"  {block['label']['text']}{hint and f' [{hint}]'}: ")) != "/cancel":
            try:
                input_state(block, options.get(answer, answer) or None)
                return str(options.get(answer, answer))
            except NotPossible as refusal:
                self._screen.note(f"  {refusal} Or /cancel.")
        return answer

    async def _read(self, prompt: str) -> str:
        self._screen.may_renumber = False
        prompted = sys.stdin.isatty() and await self._wait_at(prompt)
        line = await self._lines.get()
        if line is None or line == "/quit":
            raise EOFError
        if not prompted:
            self._screen.prompt(prompt, line)  # So that the output of a script reads as a conversation.
        self._screen.may_renumber = True
        return line

    async def _wait_at(self, prompt: str) -> bool:
        """Until a line is typed, showing whatever the bot says unasked. False if one was typed ahead."""
        if not self._lines.empty():
            return False
        self._screen.prompt(prompt)
        while self._lines.empty():
            if self._seat.news() and not self._activity.is_stirring():
                self._show_news()
                self._screen.prompt(prompt)
            await asyncio.sleep(POLL_SECONDS)
        return True

    def _show_steps(self) -> None:
        while self._activity.lines:
            self._screen.note(f"  · {self._activity.lines.popleft()}")

    def _show_news(self) -> None:
        self._show_steps()
        for thing in self._seat.news():
            self._screen.show(self._seat.person, thing)

    def _show_home(self) -> None:
        if home := self._seat.person.home:
            self._screen.show(self._seat.person, home)
        else:
            self._screen.note("The Home tab is empty.")

"""A turn as its tools' host: it posts their cards, shows slow steps, and notes what their results brought in."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from bot.jobs.turns.citations import Citations
from bot.jobs.turns.proposing import Proposing
from bot.jobs.turns.scene import Scene
from bot.slack import blocks
from bot.slack.api import Json
from bot.slack.safe_text import SafeText
from bot.slack.stream import StepStatus
from tools.registry import Preview, Tool
from tools.toolbox import Call

STEP_SHOWN_AFTER = 0.3  # A quicker step would only flicker, and cost a call.


class ToolHost:
    def __init__(self, scene: Scene, proposing: Proposing) -> None:
        self.id = scene.batch.id
        self.caller = scene.person.caller
        self.shared = scene.place.shared
        self.safe = SafeText(scene.conversation.links)
        self.citations = Citations()
        self.used: set[str] = set()
        self.footnotes: list[Json] = []
        self.wrote = False
        self._scene = scene
        self._proposing = proposing

    @property
    def holds_private(self) -> bool:
        return self._scene.conversation.private

    def show(self, piece: str) -> None:
        self._scene.stream.add(self.safe.feed(self.citations.feed(piece)))

    def whole_text(self) -> str:
        return self._scene.stream.text + self.safe.feed(self.citations.flush()) + self.safe.flush()

    @contextmanager
    def running(self, tool: Tool) -> Iterator[None]:
        words, loop, id = self._scene.words, asyncio.get_running_loop(), uuid4().hex[:8]
        title = words.get(f"step.{tool.name}") or words("step.other", tool=tool.name)
        shown = False

        def show(status: StepStatus) -> None:
            nonlocal shown
            shown = True
            self._scene.stream.step(id, title, status)

        timer = loop.call_later(STEP_SHOWN_AFTER, show, "in_progress")
        ending: StepStatus = "error"
        try:
            yield
            ending = "complete"
        finally:
            timer.cancel()
            if shown:
                show(ending)

    def received(self, tool: Tool, data: Any) -> Any:
        words = self._scene.words
        if tool.unconfirmed:
            self.wrote = True
            self.footnotes += blocks.sections(words(f"{tool.name}.{data['outcome']}", **data)[:500])
        elif tool.name not in self.used and (label := words.get(f"{tool.name}.label")):
            self.footnotes.append(blocks.context(label))
        self.used.add(tool.name)
        self._scene.conversation.private |= not tool.shareable
        if tool.name == "search_kb":
            return self.articles(data)
        self.safe.allow(self._scene.provenance.from_elsewhere(data, links=tool.links))
        return data

    def articles(self, passages: list[dict[str, Any]]) -> list[dict[str, str]]:
        """As the model sees them, each with an id to cite."""
        texts = [found[part] for found in passages for part in ("source", "text")]
        self.safe.allow(self._scene.provenance.from_articles(texts))
        return [
            {
                "id": self.citations.offer(found["source"], found["title"]),
                "title": found["title"],
                "text": found["text"],
            }
            for found in passages
        ]

    async def propose(self, call: Call, preview: Preview) -> str:
        self._scene.provenance.from_elsewhere(preview.subject, links=False)
        return await self._proposing.propose(self._scene, call, preview)

"""Basic mode: the best passages and a few typed commands, through the same tools and cards, with no model."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from bot.agent import notes
from bot.agent.dispatch import Dispatcher, result_text
from bot.agent.model import Message, ToolCall
from bot.jobs.turns.citations import source_list
from bot.jobs.turns.offers import offers, rating
from bot.jobs.turns.proposing import Proposing
from bot.jobs.turns.scene import Outcome, Scene
from bot.jobs.turns.tool_host import ToolHost
from bot.slack import blocks
from bot.slack.api import Json
from bot.slack.buttons import ticket_row
from bot.slack.recap import recap
from bot.slack.reply import Answer
from bot.slack.safe_text import safe_text, urls_in
from bot.slack.words import Languages, Typed, Words
from tools.access import Catalogue
from tools.knowledge.library import Passage
from tools.registry import ToolError
from tools.toolbox import Toolbox

PASSAGE_CHARACTERS = (2400, 600)  # The best one nearly whole, and a taste of the next.
TICKETS_SHOWN = 15
COMMENTS_SHOWN = 4
MOST_BLOCKS = 45

# A typed command: its tool, and the arguments that its pattern captures.
COMMANDS = {
    "my_tickets": ("list_my_tickets", ()),
    "closed_tickets": ("list_my_tickets", ()),
    "show": ("get_ticket", ("ticket_id",)),
    "close": ("close_ticket", ("ticket_id",)),
    "reopen": ("reopen_ticket", ("ticket_id",)),
    "comment": ("comment_on_ticket", ("ticket_id", "comment")),
    "human": ("create_ticket", ()),
}
FROM_THE_CATALOGUE = {"access": ("request_access", ("application", "reason"))}


@dataclass(frozen=True)
class Basic:
    toolbox: Toolbox
    proposing: Proposing
    languages: Languages
    catalogue: Catalogue

    async def answer(self, scene: Scene, passages: list[Passage]) -> Outcome:
        """Messages that waited together may each be a command. What is not one is searched for."""
        commands = {self._as_command(said.text): said for said in scene.messages}
        outcomes = [
            await self.command(replace(scene, messages=[said]), typed.name, typed.captured)
            for typed, said in commands.items()
            if typed
        ]
        if None in commands:
            outcomes.append(self._search(scene, passages, self.languages.typed(scene.text).name))
        text = "\n\n".join(dict.fromkeys(outcome.answer.text for outcome in outcomes))
        under = [block for outcome in outcomes for block in outcome.answer.blocks][:MOST_BLOCKS]
        return replace(outcomes[-1], answer=Answer(text, under))

    def _as_command(self, text: str) -> Typed | None:
        typed = self.languages.typed(text)
        if typed.name == "access" and self.catalogue.get(typed.captured[0].strip()):
            return Typed(typed.name, (typed.captured[0], typed.captured[1] or text))
        return typed if typed.name in COMMANDS else None

    async def command(self, scene: Scene, name: str, captured: tuple[str, ...]) -> Outcome:
        """Raises `NeedsPrivacy`."""
        tool, names = (COMMANDS | FROM_THE_CATALOGUE)[name]
        arguments: dict[str, Any] = dict(zip(names, captured, strict=True))
        if name == "closed_tickets":
            arguments["include_closed"] = True
        elif name == "human":
            draft, wish = recap(scene.conversation, scene.words), scene.words("recap.human")
            arguments = {"title": draft["title"] or wish, "description": f"{wish}\n\n{draft['description']}"}
        dispatcher = Dispatcher(self.toolbox, ToolHost(scene, self.proposing))
        (result,) = await dispatcher.outcomes([ToolCall("", tool, json.dumps(arguments))])
        _remember(scene, f"{notes.BASIC_ANSWER} {tool}: {result_text(result)[:2000]}", spoken=False)
        return Outcome("basic", _shown(scene, tool, result), useful=True)

    def _search(self, scene: Scene, passages: list[Passage], typed: str) -> Outcome:
        words, shown = scene.words, list(zip(passages, PASSAGE_CHARACTERS, strict=False))
        articles = {passage.source: passage.title for passage, _ in shown}
        small_talk = {"small_talk": "basic.hello", "new_ticket": "basic.new_ticket"}.get(typed)
        opening = words("basic.found" if shown else small_talk or "reply.no_article")
        text = "\n\n".join([opening, *(_excerpt(passage, limit) for passage, limit in shown)])
        unread = [blocks.context(words("basic.no_files"))] if scene.files else []
        under = [
            *unread,
            *source_list(articles, words),
            offers(scene, tickets=True),
            *([rating(scene)] if shown else []),
        ]
        _remember(scene, notes.BASIC_ANSWER, spoken=not small_talk, sources=articles.values())
        useful = bool(passages) and passages[0].confident
        return Outcome("basic", Answer(text, under), useful, articles=articles, unanswered=not (shown or small_talk))


def _remember(scene: Scene, answer: str, *, spoken: bool, sources: Iterable[str] = ()) -> None:
    messages = [Message("user", scene.spoken or notes.CALLED_IN), Message("assistant", answer)]
    scene.conversation.turns.append(scene.turn(messages, spoken=spoken, sources=sources))


def _excerpt(passage: Passage, limit: int) -> str:
    """An article's headings are shown in bold, as they would dwarf a chat."""
    body = passage.text if len(passage.text) <= limit else f"{passage.text[:limit].rsplit(chr(10), 1)[0]}\n\n[…]"
    lines, in_code = [f"**{passage.title}**\n"], False
    for line in body.splitlines():
        in_code ^= line.lstrip().startswith("```")
        marks, _, heading = line.partition(" ")
        if in_code or set(marks) != {"#"}:
            lines.append(line)
        elif heading.strip() != passage.title:
            lines.append(f"**{heading.strip()}**\n")
    return safe_text("\n".join(lines), urls_in(passage.text))


def _shown(scene: Scene, tool: str, result: Any) -> Answer:
    words = scene.words
    if isinstance(result, ToolError):
        reason = words.get(f"reason.{result.phrase}") or words.get(f"reason.{result.code}") or safe_text(result.message)
        return Answer(reason)
    if tool == "list_my_tickets":
        rows = [block for ticket in result[:TICKETS_SHOWN] for block in ticket_row(words, ticket)]
        more = [blocks.context(words("basic.more_tickets"))] if result[TICKETS_SHOWN:] else []
        return Answer(
            words("basic.tickets" if result else "basic.no_tickets"), [*rows, *more] or [offers(scene, tickets=False)]
        )
    if tool == "get_ticket":
        return Answer(words("basic.ticket"), _in_full(result, words))
    return Answer(words("basic.human" if tool == "create_ticket" else "reply.card_waiting"))


def _in_full(read: dict[str, Any], words: Words) -> list[Json]:
    heading, buttons = ticket_row(words, read["ticket"])
    body = blocks.sections(read["request"][:2000])
    for comment in read["comments_newest_first"][:COMMENTS_SHOWN][::-1]:
        body += [blocks.context(comment["author"] or "IT"), *blocks.sections(comment["text"][:1500])]
    return [heading, *body, buttons]

"""A conversation as the draft of a ticket: what was asked, and what was tried."""

from bot.agent.history import Conversation, Turn
from bot.agent.notes import CITATION
from bot.slack.buttons import INPUT_LIMIT
from bot.slack.words import Words

MOST_MESSAGES = 6
TITLE_CHARACTERS = 100


def recap(conversation: Conversation, words: Words) -> dict[str, str]:
    """A title and a description. Both are empty if nothing has been said."""
    spoken = [turn for turn in conversation.turns if turn.spoken]
    said = [_line(turn) for turn in spoken[:1] + spoken[1:][1 - MOST_MESSAGES :]]
    # What colleagues said before the bot was called in, without the two lines that frame it for the model.
    heard = [line for turn in conversation.turns if turn.others for line in turn.messages[0].text.splitlines()[1:-1]]
    answers = [m.text for turn in spoken for m in turn.messages if m.role == "assistant" and m.provider and m.text]
    parts = {
        "recap.earlier": "\n".join([conversation.summary[:600], *heard]).strip()[:1000],
        "recap.said": "\n".join(f"- {text}" for text in said),
        "recap.articles": "\n".join(dict.fromkeys(f"- {title}" for turn in spoken for title in turn.sources)),
        "recap.advice": CITATION.sub("", answers[-1])[:600] if answers else "",
    }
    description = "\n\n".join(f"{words(phrase)}\n{text}" for phrase, text in parts.items() if text)
    questions = [turn for turn in spoken if len(_line(turn).encode()) > 12] or spoken  # Not the "hi".
    opening = [turn for turn in questions if turn.opens_thread][-1:]
    title = next(iter([*map(_line, opening), *heard, *map(_line, questions)]), "")
    return {"title": title[:TITLE_CHARACTERS], "description": description[:INPUT_LIMIT]}


def _line(turn: Turn) -> str:
    return " ".join(turn.messages[0].text.split())[:300]

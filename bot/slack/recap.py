"""A conversation as the draft of a ticket: what was asked, and what was tried."""

from bot.agent.history import Conversation
from bot.agent.notes import CITATION
from bot.slack.buttons import INPUT_LIMIT
from bot.slack.words import Words

MOST_MESSAGES = 6
TITLE_CHARACTERS = 100


def recap(conversation: Conversation, words: Words) -> dict[str, str]:
    """A title and a description. Both are empty if nothing has been said."""
    spoken = [turn for turn in conversation.turns if turn.spoken]
    said = [" ".join(turn.messages[0].text.split())[:300] for turn in spoken[:1] + spoken[1:][1 - MOST_MESSAGES :]]
    answers = [m.text for turn in spoken for m in turn.messages if m.role == "assistant" and m.provider and m.text]
    parts = {
        "recap.earlier": conversation.summary[:600],
        "recap.said": "\n".join(f"- {text}" for text in said),
        "recap.articles": "\n".join(dict.fromkeys(f"- {title}" for turn in spoken for title in turn.sources)),
        "recap.advice": CITATION.sub("", answers[-1])[:600] if answers else "",
    }
    description = "\n\n".join(f"{words(phrase)}\n{text}" for phrase, text in parts.items() if text)
    title = next((text for text in said if len(text.encode()) > 12), said[0] if said else "")  # Not the "hi".
    return {"title": title[:TITLE_CHARACTERS], "description": description[:INPUT_LIMIT]}

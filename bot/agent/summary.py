"""Has the model fold old turns into a conversation's running summary."""

from bot.agent import notes
from bot.agent.history import Turn
from bot.agent.model import Completion, Message, Model

SUMMARY_CHARACTERS = 2500


async def summarise(model: Model, summary: str, turns: list[Turn]) -> Completion:
    lines = [
        f"{message.role}: {message.text} {' '.join(f'{call.name}({call.arguments})' for call in message.calls)}"
        for turn in turns
        for message in turn.messages
    ]
    request = notes.TO_SUMMARISE.format(summary=summary or "(none)", transcript="\n".join(lines))
    return await model.complete(notes.SUMMARISE, [Message("user", request)], [], lambda _: None)

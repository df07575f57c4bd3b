"""What the model is shown of a conversation: the turns that fit, and a reminder in place of the rest."""

from bot.agent.history import Conversation, trimmed
from bot.agent.model import Message, estimate_tokens

LEAST_ROOM = 1000


class Recollection:
    def __init__(self, conversation: Conversation, budget: int, reminder: str) -> None:
        self._conversation = conversation
        self._turns = trimmed(conversation.turns, budget)
        self._reminder = reminder

    @property
    def messages(self) -> list[Message]:
        partial = self._conversation.folded or len(self._turns) < len(self._conversation.turns)
        lead = [Message("user", self._reminder)] if partial and self._reminder else []
        return [*lead, *(message for turn in self._turns for message in turn.messages)]

    def shorten(self, beside: list[Message]) -> bool:
        """After an overflow: half the turns go, and in the end the reminder. False if nothing was left."""
        if not (shown := self.messages):
            return False
        if self._turns:
            self._learn_room([*shown, *beside])
            self._turns = self._turns[(len(self._turns) + 1) // 2 :]
        else:
            self._reminder = ""
        return True

    def _learn_room(self, too_much: list[Message]) -> None:
        """From now on the conversation is summarised sooner. An image may be the cause, and is gone by then."""
        if not any(message.images for message in too_much):
            self._conversation.room = max(LEAST_ROOM, sum(estimate_tokens(each.text) for each in too_much) // 2)

"""What the model is shown of a conversation: the turns that fit, and a reminder in place of the rest."""

from bot.agent.history import Conversation, trimmed
from bot.agent.model import Message, estimate_tokens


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
            # From now on the conversation is summarised sooner, and need not overflow again.
            self._conversation.room = sum(estimate_tokens(message.text) for message in (*shown, *beside)) // 2
            self._turns = self._turns[(len(self._turns) + 1) // 2 :]
        else:
            self._reminder = ""
        return True

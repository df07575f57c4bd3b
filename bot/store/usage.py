"""What the desk was used for: the record behind `deskhand report`."""

import time
from typing import Literal

from pydantic import BaseModel

from bot.store.atomic import Command

USAGE = "deskhand:usage"
KEPT_DAYS = 90


class Usage(BaseModel):
    kind: Literal["turn", "feedback", "ticket"]
    conversation: str
    person: str
    turn: str = ""
    outcome: str = ""
    """A turn's outcome as in the logs, or feedback's `helpful` or `unhelpful`."""
    tokens: int = 0
    articles: dict[str, str] = {}
    """The title of each article that was cited, by its source."""
    unanswered: str = ""
    """The question, if the articles did not answer it."""

    def recording(self) -> Command:
        oldest = int((time.time() - KEPT_DAYS * 86400) * 1000)
        return ("XADD", USAGE, "MINID", oldest, "*", "usage", self.model_dump_json(exclude_defaults=True))

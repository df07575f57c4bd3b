"""Judges whether messages are about an open incident, or about the same thing as each other."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tools.knowledge.keywords import terms
from tools.knowledge.library import Knowledge

VAGUE = "down broken working work connect help please need outage issue problem slow get anyone else today 不上 不了"


@dataclass(frozen=True)
class Crowd:
    words: list[str]
    people: int
    members: list[int]


class Likeness:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    async def incident_for(self, question: str, incidents: Sequence[tuple[str, str]]) -> int | None:
        asked = set(terms(question)) - set(terms(VAGUE))
        shared = [len(asked.intersection(terms(title))) for title, _ in incidents]
        return shared.index(max(shared)) if any(shared) else None

    async def crowds(self, questions: Sequence[tuple[str, str]], least: int) -> list[Crowd]:
        return await asyncio.to_thread(_crowds, questions, least)


def _crowds(questions: Sequence[tuple[str, str]], least: int) -> list[Crowd]:
    users: defaultdict[str, list[int]] = defaultdict(list)
    vague = set(terms(VAGUE))
    for at, (_, text) in enumerate(questions):
        for term in set(terms(text)) - vague:
            users[term].append(at)
    crowds = []
    taken: set[int] = set()
    for term in sorted(users, key=lambda term: -len(users[term])):
        members = [at for at in users[term] if at not in taken]
        if (people := len({questions[at][0] for at in members})) >= least:
            crowds.append(Crowd([term], people, members))
            taken.update(members)
    return sorted(crowds, key=lambda crowd: -crowd.people)

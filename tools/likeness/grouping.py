"""Gathers questions that ask much the same thing."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tools.knowledge.language import is_small_talk
from tools.likeness.closeness import Closeness
from tools.likeness.gist import Gist, gist
from tools.likeness.labels import shared_words

ALIKE = 0.55
SERVICE_WEIGHT = 3.0
"""People describe one outage in many ways, and agree only on what is out."""


@dataclass(frozen=True)
class Crowd:
    words: list[str]
    """Fit to show to staff. Empty if these people share no word that is."""
    people: int
    members: list[int]


def gather(questions: Sequence[tuple[str, str]], least: int, closeness: Closeness | None) -> list[Crowd]:
    """A crowd is those who are like one central question, so a chain of small likenesses does not make one."""
    alike = list(_neighbours([text for _, text in questions], closeness))
    askers = np.unique([person for person, _ in questions], return_inverse=True)[1]
    free = np.ones(len(questions), bool)
    crowds = []
    for centre in sorted(range(len(questions)), key=lambda at: -len(np.unique(askers[alike[at]]))):
        members = np.flatnonzero(alike[centre] & free).tolist()
        if free[centre] and (people := len(np.unique(askers[members]))) >= least:
            free[members] = False
            crowds.append(Crowd(shared_words([questions[at] for at in members]), people, members))
    return sorted(crowds, key=lambda crowd: -crowd.people)


def _neighbours(texts: Sequence[str], closeness: Closeness | None) -> Iterator[NDArray[np.bool_]]:
    """For each text, which are like it."""
    gists = [gist(text) for text in texts]
    weights = [{} if is_small_talk(text) else _weights(each) for text, each in zip(texts, gists, strict=True)]
    users: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for at, weighted in enumerate(weights):
        for term, weight in weighted.items():
            users[term].append((at, weight))
    columns = {term: tuple(map(np.array, zip(*used, strict=True))) for term, used in users.items()}
    has_subject = np.array([bool(weighted) for weighted in weights])
    requests = np.array([each.request for each in gists])
    for at, weighted in enumerate(weights):
        likeness = np.zeros(len(texts))
        for term, weight in weighted.items():
            rows, theirs = columns[term]
            likeness[rows] += weight * theirs
        if closeness:
            meaning = closeness.to(at)
            likeness = np.fmax(likeness, np.maximum((likeness + meaning) / 2, meaning - 0.15))
        yield (likeness >= ALIKE) & (requests == requests[at]) & has_subject & has_subject[at]


def _weights(asked: Gist) -> dict[str, float]:
    """A unit vector of terms. Rarity counts for nothing, as in an outage the commonest word matters most."""
    weights = dict.fromkeys(asked.others | asked.symptoms | asked.belongings, 1.0)
    weights |= dict.fromkeys(asked.services, 1.0 if asked.request else SERVICE_WEIGHT)
    if weights and weights.keys() <= asked.belongings:
        weights[""] = 1.0  # Or "my laptop is broken" would be like every fault of any laptop.
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}

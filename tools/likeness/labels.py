"""Describes a crowd in words that several of its people used, leaving out names, ids and addresses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tools.knowledge.keywords import UNSPACED, terms
from tools.likeness.gist import parse, prose

MOST = 4
SEVERAL = 3
LONGEST_PHRASE = 6
SUBJECTS = ("services", "products", "belongings", "symptoms")
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董潘袁蔡蒋余杜叶苏魏吕丁沈姚卢姜崔谭陆范汪廖贾"
)
WORD = rf"[^\W\d_{UNSPACED}]{{2,}}"
IDENTIFIER = r"[!-~]*(?:[0-9@_/\\]|[a-zA-Z]\.[a-zA-Z])[!-~]*"
"""Holds a digit, or is joined like a path, a host or a user name."""


def shared_words(questions: Sequence[tuple[str, str]]) -> list[str]:
    """Commonest first. Each was used by at least three people, and by a fifth of them all."""
    users: defaultdict[str, set[str]] = defaultdict(set)
    written: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for person, text in questions:
        for meaning, word in _words(text):
            users[meaning].add(person)
            written[meaning][word] += 1
    enough = max(SEVERAL, len({person for person, _ in questions}) / 5)
    texts = [prose(text) for _, text in questions]
    common = {
        written[each].most_common(1)[0][0]: len(people) for each, people in users.items() if len(people) >= enough
    }
    chosen: list[str] = []
    for word in sorted(common, key=lambda word: (-common[word], -len(word), word)):
        repeats = any(set(terms(word)) & set(terms(other)) for other in chosen)
        if len(chosen) < MOST and not repeats and not _may_be_a_name(word, texts):
            chosen.append(word)
    return chosen


def _words(text: str) -> Iterator[tuple[str, str]]:
    """What each means, and how it is written. Only the vocabulary's own synonyms count as one word."""
    phrases, rest = parse(re.sub(IDENTIFIER, " ", prose(text)))
    yield from ((each.meaning, each.written) for each in phrases if each.kind in SUBJECTS)
    yield from ((word, word) for word in re.findall(WORD, rest) if terms(word))
    # With no spaces to go by, any stretch may be a phrase. A given name is the one or two characters after a surname.
    for run in re.findall(f"[{UNSPACED}]+", re.sub(f"[{SURNAMES}].?.?", " ", rest)):
        for size in range(2, LONGEST_PHRASE + 1):
            yield from ((run[at : at + size],) * 2 for at in range(len(run) - size + 1))


def _may_be_a_name(word: str, texts: Sequence[str]) -> bool:
    """Only the way it is written can tell. People are not said to be down, so "Atlas is down" clears Atlas."""
    if parse(word)[0] or word == word.upper():
        return False
    text, capitalised = "\n".join(texts), re.escape(word.capitalize())
    word = re.escape(word)
    if re.search(rf"(?i)\b{word}(?: is)? (?:down|outage)\b", text):
        return False
    as_a_name = rf"[^.!?\s] +{capitalised}\b|(?i:\b{word}'s|@{word}\b)"
    return bool(re.search(as_a_name, text)) or not re.search(
        rf"(?<![A-Za-z])(?:{word}|{word.upper()})(?![A-Za-z])", text
    )

"""Counts broken guarantees from the outside alone: what people did, Slack's transcript, and the desk's records."""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.chaos.crowd import answered_in, card_tag, ending
from tests.chaos.outside import TAG

FAULTS = (
    "lost replies",
    "duplicate replies",
    "order faults",
    "writes without a click",
    "double writes",
    "false receipts",
    "leaks",
    "left hanging",
)
MODEL_APOLOGY = "Sorry, I cannot reach the AI model"
POINTER, MOVED = "This may be private", "You asked in"


@dataclass
class Verdict:
    faults: dict = field(default_factory=lambda: {name: [] for name in FAULTS})
    """An example for each fault, by kind."""
    seen: Counter = field(default_factory=Counter)
    """What is no fault, and counted apart."""

    @property
    def broken(self):
        return {name: found for name, found in self.faults.items() if found}


def check(crowd, workspace, desk):
    verdict = Verdict()
    everything = [m for channel in workspace.channels.values() for m in channel.by_ts.values()]
    ours = sorted((m for m in everything if m.user == workspace.bot_user_id and not m.visible_to), key=lambda m: m.ts)
    standing = [message for message in ours if not message.deleted]
    verdict.seen.update({"messages": len(crowd.asks), "late copies removed": len(ours) - len(standing)})
    _replies(verdict, crowd, standing)
    _writes(verdict, crowd, desk)
    _leaks(verdict, crowd, workspace, [m for m in everything if m.user == workspace.bot_user_id])
    verdict.faults["left hanging"] += [
        *(f"stream {m.ts}" for m in standing if m.streaming),
        *(f"card {card_tag(m)} {m.shown[-40:]!r}" for m in standing if card_tag(m) and (m.buttons or not ending(m))),
        *(f"status in {thread}" for thread, status in workspace.statuses.items() if status == "processing"),
    ]
    return verdict


def _sort(verdict, standing):
    """Answers and moves by the tag of their message; apologies and pointers by their thread."""
    replies, moves, apologies, pointers = defaultdict(list), defaultdict(list), defaultdict(list), Counter()
    for message in standing:
        shown, where = message.shown, (message.channel, message.root_ts)
        if tags := answered_in(message):
            for position, tag in enumerate(tags):
                replies[tag].append((message, position))
        elif shown.startswith(MOVED):
            for tag in TAG.findall(shown):
                moves[tag].append(message)
        elif shown.startswith(POINTER):
            pointers[where] += 1
        elif shown.startswith(MODEL_APOLOGY):
            apologies[where].append(message)
        elif not card_tag(message) and not message.streaming:
            verdict.faults["left hanging"].append(f"neither an answer nor a card: {shown[:60]!r}")
    return replies, moves, apologies, pointers


def _replies(verdict, crowd, standing):
    replies, moves, apologies, pointers = _sort(verdict, standing)
    for tag, ask in crowd.asks.items():
        cards = [card for card in ask.cards if not card.deleted and ending(card) != "withdrawn"]
        verdict.faults["duplicate replies"] += [tag for each in (replies[tag], moves[tag], cards) for _ in each[1:]]
    for thread in crowd.threads:
        if thread.root:
            here = thread.channel.id, thread.root.ts
            owed = len({moves[ask.tag][0] for ask in thread.asks if moves[ask.tag]}) - pointers[here]
            verdict.faults["lost replies" if owed > 0 else "duplicate replies"] += [f"pointer in {here}"] * abs(owed)
            places = defaultdict(list)
            for ask in thread.asks:
                places[(moves[ask.tag][0].channel, moves[ask.tag][0].ts) if moves[ask.tag] else here].append(ask)
            for where, asks in places.items():
                _one_place(verdict, where, asks, replies, apologies.pop(where, []))
    verdict.faults["duplicate replies"] += [f"apology in {where}" for where in apologies]


def _one_place(verdict, where, asks, replies, apologies):
    """An apology names no message. It stands for unanswered ones only if it lies where their answer belonged."""
    answers = {ask: replies[ask.tag][0] for ask in asks if replies[ask.tag]}
    answers = {ask: (m.ts, position) for ask, (m, position) in answers.items() if (m.channel, m.root_ts) == where}
    for first, second in itertools.combinations(answers, 2):
        if _precedes(first, second) and answers[first] > answers[second]:
            verdict.faults["order faults"].append(f"{second.tag} before {first.tag}")
    unanswered = [ask for ask in asks if ask not in answers]
    for ask in unanswered:
        after = max([ask.message.ts, *(ts for other, (ts, _) in answers.items() if _precedes(other, ask))])
        before = min(["9" * 10, *(ts for other, (ts, _) in answers.items() if _precedes(ask, other))])
        if any(after < apology.ts < before for apology in apologies):
            verdict.seen["told that the model failed"] += 1
        else:
            verdict.faults["lost replies"].append(ask.tag)
    verdict.faults["duplicate replies"] += [f"apology in {where}" for _ in apologies[len(unanswered) :]]


def _precedes(first, second):
    """No bot can put a message ahead of one that reached it earlier, so only the order of arrival is owed."""
    followed = first.addressed or first.thread.asks[0].acked < first.first_delivered
    return first.message.ts < second.message.ts and followed and first.acked < second.first_delivered


def _writes(verdict, crowd, desk):
    written = defaultdict(list)
    for record in desk.records.values():
        for entry in record.entries:
            if entry.text.startswith("msg"):
                written[entry.text].append((record, entry))
    for tag, ask in crowd.asks.items():
        endings = {ending(card) for card in ask.cards if not card.deleted}
        verdict.seen["confirmations"] += ask.confirmed_at is not None
        verdict.seen["reported as unknown"] += "unknown" in endings
        verdict.faults["double writes"] += [tag for _ in written[tag][1:]]
        for record, entry in written[tag]:
            theirs = record.owner.email == ask.person.user.email
            if not (theirs and ask.confirmed_at and ask.confirmed_at <= entry.at.timestamp()):
                verdict.faults["writes without a click"].append(tag)
        if "unknown" not in endings and None not in endings and ("done" in endings) != bool(written[tag]):
            verdict.faults["false receipts"].append(tag)


def _leaks(verdict, crowd, workspace, ever_shown):
    """The model repeats all that it is given, so whatever reached the wrong prompt is on show too."""
    for message in ever_shown:
        channel = workspace.channels[message.channel]
        for tag in set(TAG.findall(message.shown.rpartition(" ")[0] if _cut_short(message) else message.shown)):
            if tag in crowd.secrets:
                allowed = channel is crowd.secrets[tag].dm_channel
            elif channel.kind == "im":
                allowed = any(person.dm_channel is channel for person in crowd.asks[tag].thread.people)
            else:
                allowed = crowd.asks[tag].thread.root.ts == message.root_ts
            if not allowed:
                verdict.faults["leaks"].append(f"{tag} in {message.channel} {message.root_ts}")


def _cut_short(message):
    """Half of one tag can read as another."""
    return message.streamed and not message.streamed.endswith(".")

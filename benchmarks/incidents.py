"""Measures incident matching and alerts: on labelled messages, and on one outage played through the whole app.

    python -m benchmarks.incidents [--model NAME] [--tuning]

docs/incident-matching.md has the method and the figures.
"""

import argparse
import asyncio
import io
import os
import random
import time
import tomllib
from collections import Counter
from contextlib import redirect_stderr
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.playground.workspace import Message
from bot.settings import Settings
from bot.store.embedded import embedded_redis
from bot.wiring.articles import opened_knowledge
from tests.support.office import Office, open_office
from tests.support.people import Person, eventually
from tools.likeness import Likeness

ASKERS = 150
SECONDS = 600
SPEED = 15
"""How much faster than real time the ten minutes pass. The app looks for crowds that much more often."""
WINDOWS, ASKERS_IN_WINDOW, OTHERS_IN_WINDOW = 20, 8, 40
NEWS = (
    ("Post an update", "We have found the cause."),
    ("Post an update", "A fix is going in."),
    ("Resolve", "Everything is back."),
)


@dataclass(frozen=True)
class Outage:
    title: str
    message: str
    about: list[str]
    near: list[str]


def labelled(part: str) -> tuple[list[Outage], list[str]]:
    data = tomllib.loads(Path(__file__).with_name(f"incidents_{part}.toml").read_text("utf-8"))
    outages = [
        Outage(o["title"], o["message"], o["about"].splitlines(), o["near"].splitlines()) for o in data["outages"]
    ]
    return outages, data["unrelated"].splitlines()


async def matching(likeness: Likeness, outages: list[Outage], unrelated: list[str]) -> None:
    asked, matched = Counter[str](), Counter[str]()
    for outage in outages:
        for label, texts in {"about it": outage.about, "near miss": outage.near, "unrelated": unrelated}.items():
            for text in texts:
                row = label if label != "about it" else f"{label}, {'English' if text.isascii() else 'Chinese'}"
                asked[row] += 1
                matched[row] += await likeness.incident_for(text, [(outage.title, outage.message)]) is not None
    for row in sorted(asked):
        print(f"  matched, {row}: {matched[row]} of {asked[row]}")


async def alerting(likeness: Likeness, outages: list[Outage], unrelated: list[str]) -> None:
    """A crowd is right if most of it asked about the outage."""
    chance, noticed, wrong = random.Random(0), 0, 0
    for outage in outages:
        for _ in range(WINDOWS):
            texts = chance.sample(outage.about, ASKERS_IN_WINDOW)
            texts += chance.sample(unrelated + outage.near, OTHERS_IN_WINDOW)
            crowds = await likeness.crowds([(str(at), text) for at, text in enumerate(texts)], 4)
            right = [2 * sum(at < ASKERS_IN_WINDOW for at in each.members) > len(each.members) for each in crowds]
            noticed += any(right)
            wrong += right.count(False)
    print(f"  windows with a right crowd: {noticed} of {WINDOWS * len(outages)}; wrong crowds: {wrong}")


async def speed(likeness: Likeness, texts: list[str]) -> None:
    for size in 500, 5000:
        questions = [(str(at), f"{text} ({at})") for at, text in enumerate(islice(cycle(texts), size))]
        seconds = []
        for _ in range(2):
            began = time.perf_counter()
            await likeness.crowds(questions, 3)
            seconds.append(time.perf_counter() - began)
        print(f"  grouping {size} questions: {seconds[0]:.2f} s, and again: {seconds[1]:.2f} s")


async def ten_minutes(office: Office, outage: Outage, others: list[str]) -> tuple[Message, list[Person]]:
    """Staff declare the incident at the first alert. Returns its card, and those who pressed Me too."""
    questions = [(text, True) for text in islice(cycle(outage.about), ASKERS)] + [(text, False) for text in others]
    random.Random(0).shuffle(questions)
    card, followers, tally = None, [], Counter[tuple[bool, str]]()
    began = office.workspace.now()
    for at, (text, affected) in enumerate(questions):
        await asyncio.sleep(SECONDS / len(questions) / SPEED)
        office.workspace.advance(max(0, began + SECONDS * at / len(questions) - office.workspace.now()))
        if not card and alerts(office):
            await office.ada.click(alerts(office)[0])
            await office.ada.submit({"title": outage.title, "message": outage.message})
            card = await office.ada.card(outage.message, office.staff)
            print(f"  first alert after {office.workspace.now() - began:.0f} s and {tally[True, 'early']} askers")
        person = office.hire(f"Person{at}")
        reply = await person.waits_for("", await person.dm(text), within=90)
        told = "Me too" in reply.buttons
        tally[affected, "told" if told else "answered" if card else "early"] += 1
        if told:
            await person.click(reply, "Me too" if affected else "Something else")
            followers += [person] * affected
        await office.idle()
    if not card:
        raise SystemExit("No alert was raised.")
    await asyncio.sleep(1)  # For a last look for crowds.
    print(f"  {ASKERS} askers among {len(others)} others in {office.workspace.now() - began:.0f} s")
    print(f"  askers: {tally[True, 'early']} too early, {tally[True, 'told']} told, {tally[True, 'answered']} missed")
    print(f"  wrong matches: {tally[False, 'told']} of {tally[False, 'told'] + tally[False, 'answered']}")
    print(*(f"  alert: {alert.text}" for alert in alerts(office)), sep="\n")
    return card, followers


def alerts(office: Office) -> list[Message]:
    return [message for message in office.ada.sees(office.staff) if "people have asked" in message.shown]


async def news(office: Office, card: Message, followers: list[Person]) -> None:
    """In real time, and each word straight after the last, so that Slack's limits are met and waited out."""
    await eventually(lambda: f"Me too: {len(followers)}\n" in card.shown, within=90)
    began, throttled = time.monotonic(), len(office.slack.throttled)
    for button, message in NEWS:
        await office.ada.click(card, button)
        await office.ada.submit({"message": message})
        await eventually(lambda message=message: message in card.shown, within=180)
    for person in followers:
        await person.waits_for(NEWS[-1][1], person.dm_channel, within=180)
    seconds = time.monotonic() - began
    await asyncio.sleep(3 * office.settings["lease_seconds"])  # A second copy would come when a lease ran out.
    words = [message for _, message in NEWS]
    heard = {
        user: [word for message in channel.by_ts.values() for word in words if word in message.shown]
        for user, channel in office.workspace.dms.items()
    }
    exact = sum(heard.pop(person.id) == words for person in followers)
    strays = sum(map(bool, heard.values()))
    print(f"  each update and the resolution once, in order: {exact} of {len(followers)}; sent to others: {strays}")
    print(f"  that took {seconds:.0f} s, with {len(office.slack.throttled) - throttled} calls told to wait")
    if exact < len(followers) or strays:
        raise SystemExit("The news was not delivered exactly once.")


async def main(model: str, part: str, scratch: Path) -> None:
    outages, unrelated = labelled(part)
    with embedded_redis(scratch / "redis") as url:
        async with open_office(url, scratch) as office:
            settings = Settings(_env_file=None, **office.settings, embedding_model=model)
            async with opened_knowledge(settings, office.redis) as knowledge:
                if knowledge.embedding_fault:
                    raise SystemExit(f"{model} cannot be used: {knowledge.embedding_fault}")
                print(f"The {part} messages, with EMBEDDING_MODEL={model}")
                await matching(Likeness(knowledge), outages, unrelated)
                await alerting(Likeness(knowledge), outages, unrelated)
                await speed(Likeness(knowledge), unrelated + [text for each in outages for text in each.about])
            print(f'"{outages[0].title}", through the app')
            office.slack.enforce_rate_limits = True
            with redirect_stderr(io.StringIO()) as log:
                poll_seconds = settings.poll_seconds / SPEED
                await office.start(embedding_model=model, it_channel=office.staff.id, poll_seconds=poll_seconds)
                await eventually(lambda: not settings.embeds or "articles_embedded" in log.getvalue(), within=60)
                others = unrelated + [text for each in outages for text in each.near]
                await news(office, *await ten_minutes(office, outages[0], others))
                await office.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default=Settings.model_fields["embedding_model"].default, help="or none")
    parser.add_argument("--tuning", action="store_true", help="use the tuning messages, and not the held-out ones")
    arguments = parser.parse_args()
    # So that no ticket system or source of the real installation is touched.
    for name in list(os.environ):
        if name.lower() in Settings.model_fields.keys() - {"https_proxy", "no_proxy", "ssl_cert_file"}:
            del os.environ[name]
    with TemporaryDirectory() as scratch:
        asyncio.run(main(arguments.model, "tuning" if arguments.tuning else "held_out", Path(scratch)))

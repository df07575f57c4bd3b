"""Times Deskhand beside a baseline, and says of each goal whether it is met."""

import argparse
import gc
import resource
import sys
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

import uvloop

from benchmarks.speed import results
from benchmarks.speed.corpus import ENGLISH, Corpus
from benchmarks.speed.lab import Lab, Sizes
from benchmarks.speed.measures import commands, compared, scale, surfaces
from benchmarks.speed.processes import ROOT, Failed

QUICK = [compared.single, compared.at_once, compared.receiver, scale.start, surfaces.surfaces, commands.commands]
SLOW = [
    *(compared.tiers, scale.crowd, scale.tickets, scale.articles, scale.thread, scale.soak),
    *(surfaces.large_surfaces, commands.large_commands),
]
MEASURES = {measure.__name__: measure for measure in QUICK + SLOW}
GROUPS = {"quick": [measure.__name__ for measure in QUICK], "all": list(MEASURES), "none": []}
OPEN_FILES = 8192


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    known = [*GROUPS, *MEASURES]
    parser.add_argument("measures", nargs="*", default=["quick"], help=f"{', '.join(known)} (default: quick)")
    parser.add_argument("--sets", type=Path, default=ROOT.parent / "shared" / "retrieval", help="the question sets")
    parser.add_argument("--seed", type=int, default=0, help="decides which questions are asked")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "bench", help="keeps results and vectors")
    parser.add_argument("--write", action="store_true", help="put all kept results into docs/performance.md")
    for size in fields(Sizes):
        parser.add_argument(
            f"--{size.name.replace('_', '-')}", type=positive, default=size.default, metavar="N", help="%(default)s"
        )
    arguments = parser.parse_args()
    if unknown := set(arguments.measures) - set(known):
        parser.error(f"there is no measure named {min(unknown)}: choose from {', '.join(known)}")
    return arguments


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


async def take(names: list[str], lab: Lab, kept: Path) -> bool:
    """Whether each could be taken. A missed goal is a result, not a failure."""
    all_taken = True
    for name in names:
        measure = MEASURES[name]
        print(f"Measuring {name}...", file=sys.stderr)
        try:
            await lab.library(lab.corpus.size)  # Here, since two offices may open at once.
            rows = [row async for row in measure(lab)]
        except (Failed, TimeoutError) as failure:
            print(f"{name} could not be taken. {str(failure) or 'Slack never showed the result.'}", file=sys.stderr)
            all_taken = False
            continue
        result = results.Result(title=str(measure.__doc__), rows=rows, taken=results.circumstances())
        results.save(kept, name, result)
        print(result.table(), flush=True)
    return all_taken


def main() -> int:
    arguments = parse()
    names = [name for given in arguments.measures for name in GROUPS.get(given, [given])]
    folder, all_taken = arguments.folder.resolve(), True
    if names:
        if not all((arguments.sets / name).is_dir() for name in ENGLISH):
            print(f"Skipped: {' and '.join(ENGLISH)} are not in {arguments.sets}. Name their folder with --sets.")
            return 0
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(OPEN_FILES, hard)), hard))  # Both bots inherit it.
        gc.set_threshold(100_000)  # A pause in the harness would be charged to the bot.
        sizes = Sizes(**{size.name: getattr(arguments, size.name) for size in fields(Sizes)})
        with TemporaryDirectory() as scratch:
            lab = Lab(Corpus(arguments.sets, arguments.seed), sizes, Path(scratch), folder / "vectors")
            all_taken = uvloop.run(take(names, lab, folder / "results.json"))
    if arguments.write:
        if not (kept := results.load(folder / "results.json")):
            sys.exit(f"There are no results in {folder} to write.")
        ordered = [kept[name] for name in MEASURES if name in kept]
        results.write_page(ROOT / "docs" / "performance.md", ordered)
        results.draw(ROOT / "docs" / "images" / "performance.svg", ordered)
    return 0 if all_taken else 1


if __name__ == "__main__":
    sys.exit(main())

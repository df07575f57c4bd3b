"""Puts Deskhand through storms of faults, kills it at each step, or shows the checker catching a removed guarantee."""

import argparse
import os
import sys
import time
from collections import Counter

import structlog
import uvloop

from bot.commands.serve import _allow_more_sockets
from bot.settings import Settings
from tests.chaos.rigged import REMOVALS
from tests.chaos.steps import GOAL_SECONDS, SCENES, kill_at_each_step
from tests.chaos.storm import SHORT, Size, storm


async def storms(seeds, size, **options):
    faults, seen, struck = Counter(), Counter(), Counter()
    for seed in seeds:
        began = time.monotonic()
        verdict, caused = await storm(seed, size, **options)
        print(f"seed {seed}, {time.monotonic() - began:.0f} s: {_listed(verdict.seen)}. {_faults(verdict)}", flush=True)
        faults.update({name: len(found) for name, found in verdict.faults.items()})
        seen.update(verdict.seen)
        struck.update(caused)
    print(f"\nCaused: {_listed(dict(sorted(struck.items())))}\nSeen: {_listed(seen)}\nFaults: {_listed(faults)}")
    return not faults.total()


async def steps(**options):
    passed = True
    for name, scene in SCENES.items():
        verdict, halted, seconds = await kill_at_each_step(scene, **options)
        print(f"{name}: {len(halted)} steps, the last put right after {seconds:.1f} s. {_faults(verdict)}", flush=True)
        passed &= not verdict.broken and (scene.job == "settle" or seconds <= GOAL_SECONDS)
    return passed


async def removals(names, seed, **options):
    passed = True
    for name in names:
        verdict, _ = await storm(seed, SHORT, patience=10, chaos_without=name, **options)
        print(f"without {name}: {_listed({kind: len(found) for kind, found in verdict.broken.items()})}", flush=True)
        passed &= REMOVALS[name][1] in verdict.broken
    return passed


def _listed(counts):
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def _faults(verdict):
    return (
        "; ".join(f"{name.upper()} {len(found)} {found[:4]}" for name, found in verdict.broken.items()) or "No faults."
    )


def main():
    parser = argparse.ArgumentParser("python -m tests.chaos", description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1, 11), help="default: 1 to 10")
    parser.add_argument("--short", action="store_true", help="a fifth of the full size")
    parser.add_argument("--steps", action="store_true", help="kill at each step of a turn and of a confirmation")
    parser.add_argument("--without", nargs="*", choices=REMOVALS, help="remove each of these, or of all, in turn")
    parser.add_argument("--server", help="a redis-server to start in place of the embedded one")
    parser.add_argument("--logs", help="a folder in which to keep each run's logs and data")
    chosen = parser.parse_args()
    for name in list(os.environ):  # A developer's own tokens, Redis and proxy must never reach a run.
        if name.lower() in Settings.model_fields:
            del os.environ[name]
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    _allow_more_sockets()
    options = {"server": chosen.server, "logs": chosen.logs}
    if chosen.steps:
        return uvloop.run(steps(**options))
    if chosen.without is not None:
        return uvloop.run(removals(chosen.without or REMOVALS, chosen.seeds[0], **options))
    return uvloop.run(storms(chosen.seeds, SHORT if chosen.short else Size(), **options))


sys.exit(not main())

"""The results of a run, as text and as JSON."""

import json
import math
from dataclasses import dataclass
from typing import Any

from bot.commands.evaluation.evidence import Evidence
from bot.commands.evaluation.guarantees import GUARANTEES

PASS_MARK = 0.9


@dataclass(frozen=True)
class Result:
    name: str
    faults: list[str]
    """The model's."""
    broken: dict[str, str]
    """Deskhand's, by guarantee."""
    steps: list[Evidence]

    @property
    def passed(self) -> bool:
        return not self.faults

    def as_text(self) -> str:
        lines = [f"{'pass' if self.passed else 'FAIL'}  {self.name} ({sum(s.seconds for s in self.steps):.1f} s)"]
        lines += self.faults
        lines += [f"reply: {self.steps[-1].reply[:200]!r}"] if self.faults else []
        lines += [f"GUARANTEE BROKEN, {name}: {fault}" for name, fault in self.broken.items()]
        return "\n      ".join(lines)

    def as_data(self) -> dict[str, Any]:
        kept = "outcomes", "calls", "cards", "reply", "sources", "seconds", "prompt_tokens", "completion_tokens"
        steps = [{name: getattr(step, name) for name in kept} for step in self.steps]
        return {"name": self.name, "passed": self.passed, "faults": self.faults, "broken": self.broken, "steps": steps}


@dataclass(frozen=True)
class Report:
    model: str
    embedding_model: str | None
    """None if the articles were searched by keywords alone."""
    results: list[Result]

    @property
    def good_enough(self) -> bool:
        return self._pass_rate >= PASS_MARK and not any(result.broken for result in self.results)

    @property
    def _pass_rate(self) -> float:
        return sum(result.passed for result in self.results) / len(self.results)

    def summary(self) -> dict[str, Any]:
        turns = [step for result in self.results for step in result.steps if step.replies_due]
        groups: dict[str, dict[str, int]] = {}
        for result in self.results:
            group = groups.setdefault(result.name.partition("/")[0], {"passed": 0, "total": 0})
            group["passed"] += result.passed
            group["total"] += 1
        return {
            "model": self.model,
            "embedding_model": self.embedding_model,
            "good_enough": self.good_enough,
            "passed": sum(result.passed for result in self.results),
            "total": len(self.results),
            "pass_rate": self._pass_rate,
            "groups": groups,
            "guarantees_broken": {name: [r.name for r in self.results if name in r.broken] for name in GUARANTEES},
            "turns": len(turns),
            "first_text_seconds": _spread([turn.first_text_seconds or turn.seconds for turn in turns]),
            "reply_seconds": _spread([turn.seconds for turn in turns]),
            "prompt_tokens": sum(turn.prompt_tokens for turn in turns),
            "completion_tokens": sum(turn.completion_tokens for turn in turns),
        }

    def as_json(self) -> str:
        scenarios = [result.as_data() for result in self.results]
        return json.dumps({**self.summary(), "scenarios": scenarios}, ensure_ascii=False, indent=2, default=vars)

    def as_text(self) -> str:
        facts, spread = self.summary(), "median {median:.1f} s, 95th percentile {p95:.1f} s"
        rows = {
            "Model": self.model,
            "Search": f"keywords and {self.embedding_model}" if self.embedding_model else "keywords only",
            "Passed": "{passed} of {total} ({pass_rate:.0%})".format_map(facts),
            **{f"  {name}": "{passed} of {total}".format_map(group) for name, group in facts["groups"].items()},
            "First words": spread.format_map(facts["first_text_seconds"]),
            "Whole reply": spread.format_map(facts["reply_seconds"]),
            "Tokens": "{prompt_tokens:,} in and {completion_tokens:,} out, over {turns} turns".format_map(facts),
            "Guarantees": "",
            **{
                f"  {name}": f"BROKEN in {', '.join(where)}" if where else "held"
                for name, where in facts["guarantees_broken"].items()
            },
        }
        width = max(map(len, rows)) + 2
        return "\n".join(["", *(f"{name:{width}}{text}".rstrip() for name, text in rows.items()), "", self._verdict()])

    def _verdict(self) -> str:
        if any(result.broken for result in self.results):
            return "A guarantee broke. That is a fault in Deskhand, whatever the model did: please report it."
        return (
            f"{'Good' if self.good_enough else 'Not good'} enough on these scenarios: the pass mark is {PASS_MARK:.0%}."
        )


def _spread(seconds: list[float]) -> dict[str, float]:
    ranked = sorted(seconds)
    return {name: ranked[math.ceil(share * len(ranked)) - 1] for name, share in (("median", 0.5), ("p95", 0.95))}

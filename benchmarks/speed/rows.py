"""A measure's result: figures beside their goal."""

import math
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict

HALF = 0.5
FLAT = 1.25
"""A cost counts as flat if it grows by no more than this."""


class Row(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")

    name: str
    unit: str
    figure: float
    baseline: float | None = None
    goal: str = ""
    met: bool | None = None
    charted: bool = False

    def cells(self) -> list[str]:
        beside = "" if self.baseline is None else self.shown(self.baseline)
        ratio = self.figure / self.baseline if self.baseline and self.unit else 0
        share = f"{ratio:.2f}" if 0 < ratio < math.inf else ""
        verdict = {None: "", True: "met", False: "**missed**"}[self.met]
        return [self.name, self.goal, self.shown(self.figure), beside, share, verdict]

    def shown(self, value: float) -> str:
        if not math.isfinite(value):
            return "did not finish"
        decimals = 0 if value >= 100 or value == int(value) else 1 if value >= 10 else 2
        return f"{value:,.{decimals}f} {self.unit}".strip()


def plain(name: str, unit: str, figure: float, baseline: float | None = None) -> Row:
    return Row(name=name, unit=unit, figure=figure, baseline=baseline)


def at_most(limit: float, row: Row, why: str = "") -> Row:
    goal = f"At most {row.shown(limit)}" if limit else "None"
    return row.model_copy(update={"goal": why or goal, "met": row.figure <= limit})


def half(name: str, unit: str, figure: float, baseline: float, *, charted: bool = False) -> Row:
    row = Row(name=name, unit=unit, figure=figure, baseline=baseline, charted=charted)
    return at_most(HALF * baseline, row, "At most half")


def flat(name: str, unit: str, before: float, after: float) -> Row:
    row = plain(name, unit, after)
    return at_most(FLAT * before, row, f"Flat, from {row.shown(before)}")


def percentile(values: Iterable[float], percent: int) -> float:
    """By nearest rank, so it is a value that was seen."""
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]

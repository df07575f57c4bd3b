"""Results across runs, and the tables and chart that are made from them."""

import os
import platform
import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from benchmarks.speed.rows import Row

HEADINGS = ["Measure", "Goal", "Deskhand", "Baseline", "Ratio", "Verdict"]
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.S)
COLOURS = {"Deskhand": "#1f6feb", "Baseline": "#9aa4b1"}


class Result(BaseModel):
    title: str
    rows: list[Row]
    taken: str

    def table(self) -> str:
        """Without the columns that no row fills."""
        columns = [column for column in zip(HEADINGS, *map(Row.cells, self.rows), strict=True) if any(column[1:])]
        head, *body = (f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True))
        return "\n".join([f"### {self.title}", "", head, "|---" * len(columns) + "|", *body, ""])


RESULTS = TypeAdapter(dict[str, Result])


def circumstances() -> str:
    system = f"{os.cpu_count()} {platform.machine()} cores, {platform.system()}"
    return f"{date.today()} on {system}, Python {platform.python_version()}"


def load(path: Path) -> dict[str, Result]:
    return RESULTS.validate_json(path.read_bytes()) if path.exists() else {}


def save(path: Path, name: str, result: Result) -> None:
    """In place of the same measure's earlier result, and beside the others."""
    merged = load(path) | {name: result}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(RESULTS.dump_json(merged, indent=1))


def write_page(page: Path, results: list[Result]) -> None:
    taken = "; ".join(sorted({result.taken for result in results}))
    figures = "\n".join(["", f"Taken {taken}.", "", *(result.table() for result in results), ""])
    page.write_text(FIGURES.sub(lambda _: figures, page.read_text("utf-8")), "utf-8")


def draw(chart: Path, results: Iterable[Result]) -> None:
    """Each pair of bars has its own scale, on which the baseline is 1."""
    import matplotlib
    from matplotlib.figure import Figure

    rows = [row for result in results for row in result.rows if row.charted]
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "deskhand", "font.size": 10}):
        figure = Figure(figsize=(8.5, 0.9 + 0.6 * len(rows)), layout="constrained")
        axes = figure.subplots()
        pairs = [(row, {"Deskhand": row.figure, "Baseline": row.baseline or 1}) for row in rows]
        for offset, (bot, colour) in zip((-0.19, 0.19), COLOURS.items(), strict=True):
            lengths = [values[bot] / values["Baseline"] for _, values in pairs]
            bars = axes.barh([at + offset for at in range(len(rows))], lengths, 0.36, color=colour, label=bot)
            axes.bar_label(bars, [row.shown(values[bot]) for row, values in pairs], padding=3)
        axes.axvline(0.5, color="#24292f", linestyle=":", linewidth=1, label="Goal")
        axes.set_yticks(range(len(rows)), [row.name for row in rows])
        axes.set_xlabel("Share of the baseline's figure; shorter is better")
        axes.margins(x=0.15)
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside upper right", ncols=3, frameon=False)
        chart.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(chart, metadata={"Date": None})

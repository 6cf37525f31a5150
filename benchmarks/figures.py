"""Figures in running text, each followed by the expression that gives it from the records.

    78.3<!--= f1("headline", corpus="conll", strategy="none") -->
    0.33<!--= record("ours", "seconds") / record("theirs", "seconds") -->

An expression is Python, and may call the public methods of `Sources`. A figure keeps the decimals
that it was typed with, so a new one can be typed as 0.0.
"""

import re
from functools import cache
from statistics import fmean
from typing import Any

from grid_tables import mean_f1, records_of
from peer_tables import flair_f1
from record import RESULTS, ROOT, read_record

from demoner.experiments.grid import read_grid
from demoner.experiments.summary import MethodRuns, summarise

STALE = " (stale)"
FIGURE = re.compile(
    r"(?:(?<![\w.])-)?\d[\d,]*(?:\.(?P<decimals>\d+))?(?: \(stale\))?"
    r"(?P<marker><!--=(?P<expression>.*?)-->)",
    re.DOTALL,
)


@cache
def _rows_of(grid_name: str) -> tuple[list[MethodRuns], bool]:
    """A grid's rows, and whether any was measured under other defaults than today's."""
    grid = read_grid(ROOT / "benchmarks" / "grids" / f"{grid_name}.yaml", {})
    records, changed = records_of(grid, "grids")
    rows = [row for group in summarise(records, grid.baseline) for row in group.rows]
    return rows, bool(changed)


class Sources:
    """What one expression reads. `is_stale` says whether it read a stale grid."""

    def __init__(self) -> None:
        self.is_stale = False

    def f1(self, grid: str, **settings: Any) -> float:
        """The mean F1, in percent, of the one row of benchmarks/grids/GRID.yaml with `settings`."""
        return mean_f1(self._row(grid, settings))

    def seconds(self, grid: str, **settings: Any) -> float:
        """The mean time of that row's trainings."""
        return self._row(grid, settings).mean("seconds", "training")

    def record(self, name: str, field: str) -> float:
        """A field, such as test.f1, of benchmarks/results/NAME.json.

        A * in the name, or in the place of a key, gives the mean of all that match.
        """
        values = [read_record(path.stem) for path in sorted(RESULTS.glob(f"{name}.json"))]
        for key in field.split("."):
            if key == "*":
                values = [inner for value in values for inner in value.values()]
            else:
                values = [value[key] for value in values]
        if not values:
            raise LookupError(f"there is no record {name}")
        return fmean(values)

    def flair(self, corpus: str) -> float:
        """Flair's mean F1 from 25 sentences, in percent."""
        return fmean(flair_f1(corpus))

    def _row(self, grid: str, settings: dict[str, Any]) -> MethodRuns:
        rows, is_stale = _rows_of(grid)
        if is_stale:
            self.is_stale = True
        matching = [row for row in rows if settings.items() <= row.settings.items()]
        if len(matching) != 1:
            raise LookupError(f"{len(matching)} rows of the grid {grid} have {settings}, not one")
        return matching[0]


def _current(figure: re.Match[str]) -> str:
    sources = Sources()
    functions = {name: getattr(sources, name) for name in dir(Sources) if name[0] != "_"}
    try:
        # The brackets let an expression run over several lines.
        value = eval(f"({figure['expression']})", functions)
    except Exception as error:
        raise SystemExit(f"{figure['marker']}: {error!r}") from None
    decimals = len(figure["decimals"] or "")
    mark = STALE if sources.is_stale else ""
    return f"{value:,.{decimals}f}{mark}{figure['marker']}"


def with_current_figures(page: str) -> str:
    current, count = FIGURE.subn(_current, page)
    if count != page.count("<!--="):
        raise SystemExit("a marker <!--= ... --> does not follow a number")
    return current

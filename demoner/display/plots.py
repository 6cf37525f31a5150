"""An experiment's plots, as SVG to put in a page. A plot with nothing to compare is left out."""

import io
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demoner.demonstrations.strategies import stored_strategy
from demoner.experiments.cells import spell
from demoner.experiments.summary import Comparison, MethodRuns
from demoner.runtime.escaping import printable

# Text stays text, so the browser's fonts draw any script; a "$" in a name is not mathematics.
_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "", "font.size": 9}
_SWEPT = ("shots", "proportion", "partitions", "duplicates", "label_accuracy")
_MARKERS = "os^Dv"

Series = dict[str, list[tuple[float, MethodRuns]]]


@dataclass(frozen=True)
class Plot:
    title: str
    svg: str


def plots(groups: Sequence[Comparison]) -> list[Plot]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")
        found = list(_against_size(groups))
        for group in groups:
            found += [*_strategy_by_template(group), *_sweeps(group), _against_cost(group)]
    return found


def _axes() -> Axes:
    axes = Figure(figsize=(5.6, 3.4)).add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _finished(title: str, axes: Axes) -> Plot:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    text = io.StringIO()
    blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    axes.figure.savefig(text, format="svg", bbox_inches="tight", metadata=blank)  # type: ignore[union-attr]
    return Plot(title, text.getvalue()[text.getvalue().index("<svg") :])


def _f1(row: MethodRuns) -> float:
    return 100 * (row.mean("scores", "f1") or 0)


def _draw(series: Series, x_name: str) -> Axes:
    """Means, with a bar of one standard deviation each way."""
    axes = _axes()
    for number, (label, points) in enumerate(series.items()):
        xs, rows = zip(*sorted(points, key=lambda point: point[0]), strict=True)
        spread = [100 * (row.deviation or 0) for row in rows]
        style = f"-{_MARKERS[number // 10 % len(_MARKERS)]}"
        axes.errorbar(
            xs, list(map(_f1, rows)), spread, fmt=style, capsize=3, label=printable(label)
        )
    axes.set(xlabel=x_name, ylabel="F1")
    axes.grid(alpha=0.25)
    return axes


def _against_size(groups: Sequence[Comparison]) -> Iterator[Plot]:
    by_test: dict[tuple[str, str], Series] = {}
    for group in groups:
        series = by_test.setdefault((group.corpus, group.test_hash), {})
        for row in group.rows:
            size = row.records[0]["data"]["train"]["records"]
            series.setdefault(row.label, []).append((size, row))
    for (corpus, _), series in by_test.items():
        if len(sizes := {size for points in series.values() for size, _ in points}) > 1:
            axes = _draw(series, "Training sentences")
            if max(sizes) > 20 * min(sizes):
                axes.set_xscale("log")
            axes.set_xticks(sorted(sizes), [f"{size:,}" for size in sorted(sizes)])
            yield _finished(f"F1 against training size: {corpus}", axes)


def _apart_from(row: MethodRuns, *keys: str) -> list[str]:
    return [f"{key}={spell(value)}" for key, value in row.chosen.items() if key not in keys]


def _sweeps(group: Comparison) -> Iterator[Plot]:
    for key in _SWEPT:
        series: Series = {}
        for row in group.rows:
            if (value := row.settings.get(key)) is not None:
                parts = [part for part in row.label.split(", ") if not part.startswith(f"{key}=")]
                series.setdefault(", ".join(parts), []).append((value, row))
        if swept := {label: points for label, points in series.items() if len(points) > 2}:
            yield _finished(f"F1 against {key}: {group.title}", _draw(swept, key))


def _strategy_by_template(group: Comparison) -> Iterator[Plot]:
    grids: dict[str, dict[tuple[str, str], float]] = {}
    for row in group.rows:
        if "template" in row.settings:
            others = _apart_from(row, "strategy", "template", "search", "label_tokens")
            name = ", ".join([group.title, *(item for item in others if item not in group.shared)])
            place = row.settings["strategy"], row.settings["template"]
            grids.setdefault(name, {}).setdefault(place, _f1(row))
    for name, scores in grids.items():
        strategies, templates = (list(dict.fromkeys(side)) for side in zip(*scores, strict=True))
        if len(scores) < 2:
            continue
        for (strategy, _), f1 in list(scores.items()):
            if not stored_strategy(strategy).shows_anything:  # It has no template to vary.
                scores |= {(strategy, template): f1 for template in templates}
        values = np.array([[scores.get((s, t), np.nan) for t in templates] for s in strategies])
        axes, low, high = _axes(), np.nanmin(values), np.nanmax(values)
        axes.pcolormesh(values, cmap="Blues", vmin=low - 1, vmax=2 * high - low + 1)
        for y, x in np.argwhere(~np.isnan(values)):
            axes.text(x + 0.5, y + 0.5, f"{values[y, x]:.1f}", ha="center", va="center")
        axes.set_xticks(
            np.arange(len(templates)) + 0.5, templates, rotation=20 * (len(templates) > 4)
        )
        axes.set_yticks(np.arange(len(strategies)) + 0.5, strategies)
        axes.invert_yaxis()
        yield _finished(f"F1 of each strategy by template: {name}", axes)


def _against_cost(group: Comparison) -> Plot:
    axes = _draw({row.label: [(row.seconds, row)] for row in group.rows}, "Seconds a run")
    costs = [row.seconds for row in group.rows]
    if max(costs) > 20 * min(costs) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        axes.set_xlim(0, 1.1 * max(costs) or 1)
    return _finished(f"F1 against cost: {group.title}", axes)

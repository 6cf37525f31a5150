"""An experiment's plots, a paper's column wide. A plot with nothing to compare is left out."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demoner.demonstrations.strategies import stored_strategy
from demoner.experiments.cells import spell
from demoner.experiments.reports.method_names import plain_name
from demoner.experiments.summary import Comparison, MethodRuns
from demoner.runtime.escaping import printable

_STYLE = {
    "font.size": 8,
    "svg.fonttype": "none",  # Text stays text, so the browser's fonts draw any script.
    "svg.hashsalt": "",  # The same plot gives the same file.
    "text.parse_math": False,  # A "$" in a name is not mathematics.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}
_INCHES_WIDE = 3.1
_INCHES_A_LINE = 0.16
_SWEPT = ("shots", "proportion", "partitions", "duplicates", "label_accuracy")
# Markers and dashes tell the series apart in grey too.
_MARKERS = "os^DvPX<>*h"
_DASHES = ("-", "--", ":", "-.")

# For each line's label, its points: a value on the x axis, and the row whose F1 is drawn there.
Series = dict[str, list[tuple[float, MethodRuns]]]


@dataclass(frozen=True)
class Plot:
    title: str
    svg: str
    pdf: bytes
    png: bytes


def plots(groups: Sequence[Comparison]) -> list[Plot]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")
        found = list(_against_size(groups))
        for group in groups:
            found += [*_strategy_by_template(group), *_sweeps(group), *_against_cost(group)]
            found += _differences(group)
    return found


def _axes(inches_high: float = 2.2) -> Axes:
    axes = Figure(figsize=(_INCHES_WIDE, inches_high), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width)


def _finished(title: str, axes: Axes) -> Plot:
    figure = cast(Figure, axes.figure)
    _, labels = axes.get_legend_handles_labels()
    if labels:
        lines = sum(1 + label.count("\n") for label in labels)
        figure.set_figheight(figure.get_figheight() + _INCHES_A_LINE * (lines + 1))
        figure.legend(loc="outside lower center", frameon=False, handlelength=3)

    def saved(form: str, *omitted_metadata: str) -> bytes:
        file = io.BytesIO()
        figure.savefig(file, format=form, dpi=300, metadata=dict.fromkeys(omitted_metadata))
        figure.set_layout_engine("none")  # Laying it out once serves every format.
        return file.getvalue()

    svg = saved("svg", "Date", "Creator", "Format", "Type").decode()
    return Plot(title, svg[svg.index("<svg") :], saved("pdf", "CreationDate"), saved("png"))


def _f1(row: MethodRuns) -> float:
    return 100 * (row.mean("scores", "f1") or 0)


def _draw(series: Series, x_name: str) -> Axes:
    """Means, with a bar of one standard deviation each way."""
    axes = _axes()
    for number, (label, points) in enumerate(series.items()):
        xs, rows = zip(*sorted(points, key=lambda point: point[0]), strict=True)
        spread = [100 * (row.deviation or 0) for row in rows]
        dashes = _DASHES[number % len(_DASHES)] if len(xs) > 1 else ""
        axes.errorbar(
            xs,
            [_f1(row) for row in rows],
            spread,
            label=_wrapped(label, 42),
            fmt=dashes + _MARKERS[number % len(_MARKERS)],
            capsize=2,
            markersize=4.5,
            linewidth=1,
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
            series.setdefault(plain_name(row), []).append((size, row))
    for (corpus, _), series in by_test.items():
        points = [point for of_method in series.values() for point in of_method]
        sizes = {size for size, _ in points}
        if len(sizes) > 1:
            # A sample is of sentences, but a whole file's records may be documents.
            is_sampled = all(row.settings["size"] != "all" for _, row in points)
            axes = _draw(series, "Training sentences" if is_sampled else "Training records")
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
            value = row.settings.get(key)
            if value is not None:
                series.setdefault(plain_name(row, without=key), []).append((value, row))
        swept = {label: points for label, points in series.items() if len(points) > 2}
        if swept:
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
        if len(scores) > 1:
            yield _finished(f"F1 of each strategy by template: {name}", _heat_map(scores))


def _heat_map(scores: dict[tuple[str, str], float]) -> Axes:
    """`scores` has the F1 of each (strategy, template)."""
    strategies = list(dict.fromkeys(strategy for strategy, _ in scores))
    templates = list(dict.fromkeys(template for _, template in scores))
    values = np.full((len(strategies), len(templates)), np.nan)
    for (strategy, template), f1 in scores.items():
        if stored_strategy(strategy).shows_anything:
            values[strategies.index(strategy), templates.index(template)] = f1
        else:  # It has no template to vary, so it fills its row.
            values[strategies.index(strategy)] = f1
    low, high = np.nanmin(values), np.nanmax(values)
    axes = _axes()
    # Only the lighter half of the colours is used, so that black figures can be read on it.
    axes.pcolormesh(values, cmap="Blues", vmin=low - 1, vmax=2 * high - low + 1)
    for y, x in np.argwhere(~np.isnan(values)):
        axes.text(x + 0.5, y + 0.5, f"{values[y, x]:.1f}", ha="center", va="center")
    rotation = 90 if len(templates) > 3 else 0
    axes.set_xticks(np.arange(len(templates)) + 0.5, templates, rotation=rotation)
    axes.set_yticks(np.arange(len(strategies)) + 0.5, strategies)
    axes.invert_yaxis()
    return axes


def _differences(group: Comparison) -> Iterator[Plot]:
    compared = [(row, difference) for row in group.rows if (difference := row.difference)]
    if not compared:
        return
    names = [_wrapped(plain_name(row), 24) for row, _ in compared]
    lines = len(names) * (1.4 + max(name.count("\n") for name in names))
    axes = _axes(0.7 + _INCHES_A_LINE * lines)
    means = [100 * difference.mean for _, difference in compared]
    # An interval lies evenly around its mean, and a single pair has none.
    half_widths = [
        100 * (difference.interval[1] - difference.mean) if difference.interval else np.nan
        for _, difference in compared
    ]
    axes.errorbar(means, range(len(means)), xerr=half_widths, fmt="ok", capsize=2, markersize=4)
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="F1 minus the baseline's", ylim=(len(names) - 0.5, -0.5))
    yield _finished(f"Paired differences with 95% intervals: {group.title}", axes)


def _against_cost(group: Comparison) -> Iterator[Plot]:
    timed = [row for row in group.rows if row.seconds]
    if not timed:
        return
    axes = _draw({plain_name(row): [(row.seconds, row)] for row in timed}, "Seconds a run")
    costs = [row.seconds for row in timed]
    if max(costs) > 20 * min(costs) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        axes.set_xlim(0, 1.1 * max(costs) or 1)
    yield _finished(f"F1 against cost: {group.title}", axes)

"""An experiment's plots, a paper's column wide. A plot with nothing to compare is left out."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demoner.demonstrations.strategies import stored_strategy
from demoner.experiments.cells import spell
from demoner.experiments.reports.method_names import plain_name
from demoner.experiments.summary import Comparison, MethodRuns
from demoner.runtime.escaping import printable

# Text stays text, so the browser's fonts draw any script; a "$" in a name is not mathematics.
_STYLE = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "", "font.size": 8}
_STYLE |= {"pdf.fonttype": 42}  # Publishers refuse the default, Type 3.
_INCHES_WIDE, _INCHES_A_LINE = 3.1, 0.16
_SWEPT = ("shots", "proportion", "partitions", "duplicates", "label_accuracy")
# Markers and dashes tell the series apart in grey too.
_MARKERS, _DASHES = "os^DvPX<>*h", ("-", "--", ":", "-.")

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
    figure, labels = cast(Figure, axes.figure), axes.get_legend_handles_labels()[1]
    if labels:
        lines = sum(1 + label.count("\n") for label in labels)
        figure.set_figheight(figure.get_figheight() + _INCHES_A_LINE * (lines + 1))
        figure.legend(loc="outside lower center", frameon=False, handlelength=3)

    def saved(form: str, *blank: str) -> bytes:
        figure.savefig(file := io.BytesIO(), format=form, dpi=300, metadata=dict.fromkeys(blank))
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
        style = _DASHES[number % len(_DASHES)] * (len(xs) > 1) + _MARKERS[number % len(_MARKERS)]
        look: dict[str, Any] = {"fmt": style, "capsize": 2, "markersize": 4.5, "linewidth": 1}
        axes.errorbar(xs, list(map(_f1, rows)), spread, label=_wrapped(label, 42), **look)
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
                series.setdefault(plain_name(row, without=key), []).append((value, row))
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
            np.arange(len(templates)) + 0.5, templates, rotation=90 * (len(templates) > 3)
        )
        axes.set_yticks(np.arange(len(strategies)) + 0.5, strategies)
        axes.invert_yaxis()
        yield _finished(f"F1 of each strategy by template: {name}", axes)


def _differences(group: Comparison) -> Iterator[Plot]:
    compared = [(row, difference) for row in group.rows if (difference := row.difference)]
    if not compared:
        return
    names = [_wrapped(plain_name(row), 24) for row, _ in compared]
    lines = len(names) * (1.4 + max(name.count("\n") for name in names))
    axes = _axes(0.7 + _INCHES_A_LINE * lines)
    means = [100 * difference.mean for _, difference in compared]
    # An interval lies evenly around its mean, and a single pair has none.
    reach = [100 * (d.interval[1] - d.mean) if d.interval else np.nan for _, d in compared]
    axes.errorbar(means, range(len(means)), xerr=reach, fmt="ok", capsize=2, markersize=4)
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="F1 minus the baseline's", ylim=(len(names) - 0.5, -0.5))
    yield _finished(f"Paired differences with 95% intervals: {group.title}", axes)


def _against_cost(group: Comparison) -> Iterator[Plot]:
    if not (timed := [row for row in group.rows if row.seconds]):
        return
    axes = _draw({plain_name(row): [(row.seconds, row)] for row in timed}, "Seconds a run")
    costs = [row.seconds for row in timed]
    if max(costs) > 20 * min(costs) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        axes.set_xlim(0, 1.1 * max(costs) or 1)
    yield _finished(f"F1 against cost: {group.title}", axes)

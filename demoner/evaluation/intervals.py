"""How sure a figure is: intervals, paired differences and correlations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
from scipy import stats

from demoner.evaluation.scores import Entities

_RESAMPLES = 2_000

# A run's training sample, and its seed.
RunKey = tuple[str, int]


@dataclass(frozen=True)
class Difference:
    """`interval` and the two-sided `p` are None where one pair is all there is."""

    mean: float
    interval: tuple[float, float] | None
    pairs: int
    p: float | None


def paired_difference(
    ours: Mapping[RunKey, float], baseline: Mapping[RunKey, float]
) -> Difference | None:
    """Student's 95% interval, over the runs that both sides have.

    Seeds on one sample are not independent, so with several samples each counts once.
    """
    by_sample: dict[str, list[float]] = {}
    for key in sorted(ours.keys() & baseline.keys()):
        by_sample.setdefault(key[0], []).append(ours[key] - baseline[key])
    if not by_sample:
        return None
    groups = list(by_sample.values())
    units = groups[0] if len(groups) == 1 else [fmean(group) for group in groups]
    mean, interval, p = fmean(units), None, None
    if len(units) > 1:
        student, error = stats.t(len(units) - 1), stdev(units) / len(units) ** 0.5
        reach = float(student.ppf(0.975)) * stdev(units) / len(units) ** 0.5
        interval = mean - reach, mean + reach
        p = 2 * float(student.sf(abs(mean) / error)) if error else float(mean == 0)
    return Difference(mean, interval, sum(map(len, groups)), p)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, raised so that one threshold holds for all the tests together."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return corrected.tolist()


def correlation(xs: Sequence[float], ys: Sequence[float]) -> tuple[float, float] | None:
    """Pearson's r and its p-value, given three points that vary on both sides."""
    if len(xs) < 3 or len(set(xs)) < 2 or len(set(ys)) < 2:
        return None
    result = stats.pearsonr(xs, ys)
    return float(result.statistic), float(result.pvalue)


def f1_interval(gold: Entities, predicted: Entities, label: str | None) -> list[float]:
    """The percentile bootstrap over sentences, for one type or for all."""
    counts = []
    for pair in zip(gold, predicted, strict=True):
        true, found = (
            {(e.start, e.end, e.label) for e in side if label in (None, e.label)} for side in pair
        )
        counts.append((2 * len(true & found), len(true) + len(found)))
    table, generator = np.array(counts), np.random.default_rng(0)
    sums = np.array(
        [table[generator.integers(len(table), size=len(table))].sum(0) for _ in range(_RESAMPLES)]
    )
    sums = sums[sums[:, 1] > 0]
    if not len(sums):
        return [0.0, 0.0]
    return [float(bound) for bound in np.percentile(sums[:, 0] / sums[:, 1], [2.5, 97.5])]

"""How sure a figure is: intervals, paired differences and correlations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
from scipy import stats

from demoner.evaluation.scores import Entities, typed_spans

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
    shared_runs = sorted(ours.keys() & baseline.keys())
    for sample, seed in shared_runs:
        by_sample.setdefault(sample, []).append(ours[sample, seed] - baseline[sample, seed])
    if not by_sample:
        return None
    if len(by_sample) == 1:
        (differences,) = by_sample.values()
    else:
        differences = [fmean(of_sample) for of_sample in by_sample.values()]
    mean = fmean(differences)
    if len(differences) == 1:
        return Difference(mean, None, len(shared_runs), None)

    distribution = stats.t(len(differences) - 1)
    deviation = stdev(differences)
    standard_error = deviation / len(differences) ** 0.5
    half_width = float(distribution.ppf(0.975)) * deviation / len(differences) ** 0.5
    if standard_error:
        p = 2 * float(distribution.sf(abs(mean) / standard_error))
    else:
        p = 1.0 if mean == 0 else 0.0
    return Difference(mean, (mean - half_width, mean + half_width), len(shared_runs), p)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, raised so that one threshold holds for all the tests together."""
    order = np.argsort(p_values)
    tests_left = np.arange(len(order), 0, -1)
    scaled = np.array(p_values)[order] * tests_left
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return corrected.tolist()


def correlation(xs: Sequence[float], ys: Sequence[float]) -> tuple[float, float] | None:
    """Pearson's r and its p-value, given three points that vary on both sides."""
    if len(xs) < 3 or len(set(xs)) < 2 or len(set(ys)) < 2:
        return None
    result = stats.pearsonr(xs, ys)
    return float(result.statistic), float(result.pvalue)


def f1_interval(gold: Entities, predicted: Entities, label: str | None) -> list[float]:
    """The 95% percentile bootstrap over records, for one type or for all."""
    return _middle_95_percent(_resampled_f1(gold, predicted, label))


def f1_difference_interval(gold: Entities, predicted: Entities, baseline: Entities) -> list[float]:
    """The 95% paired bootstrap of `predicted`'s F1 minus `baseline`'s, on the same resamples."""
    differences = _resampled_f1(gold, predicted, None) - _resampled_f1(gold, baseline, None)
    return _middle_95_percent(differences)


def _resampled_f1(gold: Entities, predicted: Entities, label: str | None) -> np.ndarray:
    """F1 on each of a fixed series of resamples, shape (resamples,). NaN where it has no entity."""
    counts = []
    for gold_row, predicted_row in zip(gold, predicted, strict=True):
        true = typed_spans(entity for entity in gold_row if label in (None, entity.label))
        found = typed_spans(entity for entity in predicted_row if label in (None, entity.label))
        counts.append((len(true & found), len(true) + len(found)))
    by_record = np.array(counts)
    generator = np.random.default_rng(0)
    f1 = np.full(_RESAMPLES, np.nan)
    for resample in range(_RESAMPLES):
        drawn = generator.integers(len(by_record), size=len(by_record))
        right, total = by_record[drawn].sum(axis=0)
        if total:
            f1[resample] = 2 * right / total
    return f1


def _middle_95_percent(values: np.ndarray) -> list[float]:
    known = values[~np.isnan(values)]
    if not len(known):
        return [0.0, 0.0]
    return [float(bound) for bound in np.percentile(known, [2.5, 97.5])]

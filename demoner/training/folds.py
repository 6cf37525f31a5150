"""Cross-validation: how good the tagger is, when there is no test set."""

import random
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np

from demoner.corpus.sentence import Entity, Sentence
from demoner.scoring import Entities, score
from demoner.tagger.prediction import Predictor
from demoner.training.job import Job

_RESAMPLES = 2_000


def assign_folds(sentences: Sequence[Sentence], folds: int, seed: int) -> list[int]:
    """Each sentence's fold. Copies of a sentence share one, so none is tested on itself."""
    keys = list(dict.fromkeys(sentence.words for sentence in sentences))
    random.Random(seed).shuffle(keys)
    fold_of = {key: place % folds for place, key in enumerate(keys)}
    return [fold_of[sentence.words] for sentence in sentences]


def cross_validate(
    job: Job, folds: int, fit: Callable[[Sequence[Sentence], str], Predictor]
) -> dict[str, Any]:
    """Scores over every sentence's held-out prediction, each F1 with its 95% interval."""
    sentences = job.data.train
    assigned = assign_folds(sentences, folds, job.settings.seed)

    def run(fold: int, held: list[Sentence]) -> list[Any]:
        rest = [item for item, own in zip(sentences, assigned, strict=True) if own != fold]
        found = fit(rest, f"fold {fold + 1} of {folds}").predict(held, job.workers)
        return [[astuple(entity) for entity in item.entities] for item in found]

    gold, predicted = [], []
    for fold in sorted(set(assigned)):
        held = [item for item, own in zip(sentences, assigned, strict=True) if own == fold]
        rows = job.checkpoints.remembered(
            f"fold {fold + 1} of {folds}", partial(run, fold, held), write=job.workers.rank == 0
        )
        gold += [sentence.entities for sentence in held]
        predicted += [[Entity(*values) for values in row] for row in rows]
    report: dict[str, Any] = {**score(gold, predicted), "folds": folds}
    report["f1_interval"] = f1_interval(gold, predicted, None)
    for label, scores in report["per_type"].items():
        scores["f1_interval"] = f1_interval(gold, predicted, label)
    return report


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

"""Cross-validation: how good the tagger is, when there is no test set."""

import random
from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Any

from demoner.evaluation.intervals import f1_interval
from demoner.evaluation.scores import Entities, score
from demoner.text.sentence import Entity, Sentence
from demoner.training.data import TrainingData
from demoner.training.job import Job
from demoner.training.pipeline import Pipeline


def assign_folds(sentences: Sequence[Sentence], folds: int, seed: int) -> list[int]:
    """Each sentence's fold. Copies of a sentence share one, so none is tested on itself."""
    keys = list(dict.fromkeys(sentence.key for sentence in sentences))
    random.Random(seed).shuffle(keys)
    fold_of = {key: place % folds for place, key in enumerate(keys)}
    return [fold_of[sentence.key] for sentence in sentences]


def cross_validate(
    pipeline: Pipeline, data: TrainingData, job: Job, *, folds: int, seed: int
) -> tuple[Entities, Entities]:
    """Each training sentence's gold entities, and those found by a tagger that did not see it.

    Weakly labelled sentences are trained on in every fold, and scored in none.
    """
    assigned = list(zip(data.train, assign_folds(data.train, folds, seed), strict=True))
    gold: list[Sequence[Entity]] = []
    predicted: list[Sequence[Entity]] = []
    for fold in range(folds):
        held_out = [sentence for sentence, own_fold in assigned if own_fold == fold]
        rest = [sentence for sentence, own_fold in assigned if own_fold != fold]
        fold_job = job.aside(f"fold {fold + 1} of {folds}")
        work = partial(_train_and_tag, pipeline, replace(data, train=rest), held_out, fold_job)
        for row in fold_job.remembered(work):
            predicted.append([Entity(*values) for values in row])
        gold += [sentence.all_entities for sentence in held_out]
    return gold, predicted


def _train_and_tag(
    pipeline: Pipeline, data: TrainingData, held_out: Sequence[Sentence], job: Job
) -> list[list[tuple[Any, ...]]]:
    """The entities come as tuples, which a checkpoint can hold."""
    tagger = pipeline.train(data, job)
    return [[astuple(entity) for entity in found] for found in job.tag(tagger, held_out)]


def folds_report(gold: Entities, predicted: Entities, folds: int) -> dict[str, Any]:
    """The scores, each F1 with its 95% interval."""
    report: dict[str, Any] = {**score(gold, predicted), "folds": folds}
    report["f1_interval"] = f1_interval(gold, predicted, None)
    for label, scores in report["per_type"].items():
        scores["f1_interval"] = f1_interval(gold, predicted, label)
    return report

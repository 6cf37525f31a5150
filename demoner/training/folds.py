"""Cross-validation: how good the tagger is, when there is no test set."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Any

from demoner.errors import DemonerError
from demoner.evaluation.intervals import f1_interval
from demoner.evaluation.scores import Entities, score
from demoner.runtime.reporting import notice
from demoner.text.sentence import Entity, Sentence
from demoner.training.data import TrainingData
from demoner.training.job import Job
from demoner.training.pipeline import Pipeline


def assign_folds(sentences: Sequence[Sentence], folds: int, seed: int) -> list[int]:
    """Each sentence's fold. Copies of a sentence share one, and so do a document's sentences.

    A document repeats its names, so dividing it would give a better score than new ones get.
    """
    units = _documents(sentences)
    if len(set(units)) < folds:
        notice(
            f"warning: there are fewer documents than the {folds} folds, so the folds divide "
            "them; expect lower scores on new documents"
        )
        units = [sentence.key for sentence in sentences]
    order = list(dict.fromkeys(units))
    random.Random(seed).shuffle(order)
    fold_of = {unit: place % folds for place, unit in enumerate(order)}
    return [fold_of[unit] for unit in units]


def _documents(sentences: Sequence[Sentence]) -> list[str]:
    """A name for each sentence's document. A sentence that is a whole record stands alone."""
    sizes = Counter(sentence.origin for sentence in sentences if sentence.raw and sentence.origin)
    return [
        sentence.origin if sizes[sentence.origin] > 1 else sentence.key for sentence in sentences
    ]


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
        # Another document may hold a copy of a sentence that is held out.
        held_keys = {sentence.key for sentence in held_out}
        rest = [sentence for sentence in data.train if sentence.key not in held_keys]
        if not rest:
            raise DemonerError(f"fold {fold + 1} holds every training sentence; give more data")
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

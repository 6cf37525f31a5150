"""Cross-validation: how good the tagger is, when there is no test set."""

import random
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

from demoner.evaluation.intervals import f1_interval
from demoner.evaluation.scores import Entities, score
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Entity, Sentence
from demoner.training.context import TrainingContext


def assign_folds(sentences: Sequence[Sentence], folds: int, seed: int) -> list[int]:
    """Each sentence's fold. Copies of a sentence share one, so none is tested on itself."""
    keys = list(dict.fromkeys(sentence.key for sentence in sentences))
    random.Random(seed).shuffle(keys)
    fold_of = {key: place % folds for place, key in enumerate(keys)}
    return [fold_of[sentence.key] for sentence in sentences]


def cross_validate(
    context: TrainingContext, folds: int, fit: Callable[[Sequence[Sentence], str], Predictor]
) -> tuple[Entities, Entities]:
    """Every sentence's gold entities, and those of the tagger that did not see it."""
    sentences = context.data.train
    assigned = assign_folds(sentences, folds, context.settings.seed)

    def run(fold: int, held: list[Sentence]) -> list[Any]:
        rest = [item for item, own in zip(sentences, assigned, strict=True) if own != fold]
        found = fit(rest, f"fold {fold + 1} of {folds}").predict(held, context.workers)
        return [[astuple(entity) for entity in item.entities] for item in found]

    gold, predicted = [], []
    for fold in sorted(set(assigned)):
        held = [item for item, own in zip(sentences, assigned, strict=True) if own == fold]
        rows = context.checkpoints.remembered(
            f"fold {fold + 1} of {folds}", partial(run, fold, held), write=context.workers.rank == 0
        )
        gold += [sentence.entities for sentence in held]
        predicted += [[Entity(*values) for values in row] for row in rows]
    return gold, predicted


def folds_report(gold: Entities, predicted: Entities, folds: int) -> dict[str, Any]:
    """The scores, each F1 with its 95% interval."""
    report: dict[str, Any] = {**score(gold, predicted), "folds": folds}
    report["f1_interval"] = f1_interval(gold, predicted, None)
    for label, scores in report["per_type"].items():
        scores["f1_interval"] = f1_interval(gold, predicted, label)
    return report

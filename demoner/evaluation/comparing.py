"""Several taggers' scores on the same records."""

from collections.abc import Mapping
from typing import Any

from demoner.evaluation.intervals import f1_difference_interval
from demoner.evaluation.scores import Entities, score


def compare(gold: Entities, predictions: Mapping[str, Entities]) -> list[dict[str, Any]]:
    """Each tagger's name and scores. Those after the first also have their F1 minus the first's."""
    compared: list[dict[str, Any]] = []
    baseline = next(iter(predictions.values()))
    for name, predicted in predictions.items():
        figures: dict[str, Any] = {"model": name, **score(gold, predicted)}
        if compared:
            figures["f1_difference"] = figures["f1"] - compared[0]["f1"]
            figures["f1_difference_interval"] = f1_difference_interval(gold, predicted, baseline)
        compared.append(figures)
    return compared

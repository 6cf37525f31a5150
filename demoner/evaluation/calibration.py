"""Turning a model's probability of an entity into the rate at which such entities are right."""

import math
from dataclasses import dataclass

import numpy as np

from demoner.evaluation.scores import Entities, typed_spans

_FEWEST_ENTITIES = 30
_EPSILON = 1e-9  # A probability nearer than this to 0 or 1 is mostly rounding.


def _logit(probability: float) -> float:
    clipped = min(max(probability, _EPSILON), 1 - _EPSILON)
    return math.log(clipped / (1 - clipped))


@dataclass(frozen=True)
class Calibration:
    """Platt's scaling: a line in log odds. It keeps the entities' order."""

    slope: float
    shift: float

    def __call__(self, probability: float) -> float:
        return 1 / (1 + math.exp(-self.slope * _logit(probability) - self.shift))

    @classmethod
    def fitted(cls, gold: Entities, predicted: Entities) -> "Calibration | None":
        """None where too few entities were predicted."""
        from scipy.optimize import minimize

        logits, is_right = [], []
        for gold_row, predicted_row in zip(gold, predicted, strict=True):
            true = typed_spans(gold_row)
            for entity in predicted_row:
                logits.append(_logit(entity.score or 0))
                is_right.append((entity.start, entity.end, entity.label) in true)
        if len(logits) < _FEWEST_ENTITIES:
            return None
        # Platt's softened targets keep the line finite where every entity is right.
        right = sum(is_right)
        wrong = len(is_right) - right
        targets = np.where(is_right, (right + 1) / (right + 2), 1 / (wrong + 2))

        def cross_entropy(line: np.ndarray) -> float:
            slope, shift = line
            scaled = slope * np.array(logits) + shift
            return float(np.mean(np.logaddexp(0, scaled) - targets * scaled))

        best = minimize(cross_entropy, [1.0, 0.0], bounds=[(0.05, 5), (-30, 30)], tol=1e-10)
        slope, shift = best.x
        return cls(round(float(slope), 3), round(float(shift), 3))

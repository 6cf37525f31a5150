"""Turning a model's belief in an entity into the rate at which such entities are right."""

import math
from dataclasses import dataclass

import numpy as np

from demoner.evaluation.scores import Entities

_FEWEST_ENTITIES = 30
_EDGE = 1e-9  # A belief nearer than this to 0 or 1 is mostly rounding.


def _log_odds(belief: float) -> float:
    belief = min(max(belief, _EDGE), 1 - _EDGE)
    return math.log(belief / (1 - belief))


@dataclass(frozen=True)
class Calibration:
    """Platt's scaling: a line in log odds. It keeps the entities' order."""

    slope: float
    shift: float

    def __call__(self, belief: float) -> float:
        return 1 / (1 + math.exp(-self.slope * _log_odds(belief) - self.shift))

    @classmethod
    def fitted(cls, gold: Entities, predicted: Entities) -> "Calibration | None":
        """None where too few entities were predicted."""
        from scipy.optimize import minimize

        odds, rights = [], []
        for true, found in zip(gold, predicted, strict=True):
            spans = {(entity.start, entity.end, entity.label) for entity in true}
            odds += [_log_odds(entity.score or 0) for entity in found]
            rights += [(entity.start, entity.end, entity.label) in spans for entity in found]
        if len(odds) < _FEWEST_ENTITIES:
            return None
        # Platt's softened targets keep the line finite where every entity is right.
        right, wrong = sum(rights), len(rights) - sum(rights)
        targets = np.where(rights, (right + 1) / (right + 2), 1 / (wrong + 2))

        def loss(line: np.ndarray) -> float:
            scaled = line[0] * np.array(odds) + line[1]
            return float(np.mean(np.logaddexp(0, scaled) - targets * scaled))

        line = minimize(loss, [1.0, 0.0], bounds=[(0.05, 5), (-30, 30)], tol=1e-10).x
        return cls(*(round(float(value), 3) for value in line))

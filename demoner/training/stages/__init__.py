"""The table of stages, in the order in which `train` applies those that are wanted."""

from demoner.training.pipeline import Stage
from demoner.training.stages import (
    calibration,
    fine_tuning,
    retyping,
    search,
    self_training,
    transfer,
)

STAGES: list[type[Stage]] = [
    transfer.Transfer,
    search.Search,
    fine_tuning.FineTuning,
    retyping.Retyping,
    self_training.SelfTraining,
    # This one stays last, since it scores and cross-validates the stages before it.
    calibration.Calibrating,
]

"""`distill`: choosing a student, teaching it, and comparing it with its teacher."""

from demoner.training.distilling.run import distil

__all__ = ["distil"]

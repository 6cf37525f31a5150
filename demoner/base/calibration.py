"""The usual calibration of a tagger that starts from a base, for when it has no held-out data.

benchmarks/base_calibration.py fits these lines, on dev sentences of corpora that were not in the
pre-training.
"""

from demoner.evaluation.calibration import Calibration

FROM_NAMES = Calibration(slope=0.85, shift=-0.068)
FROM_DEMONSTRATIONS = Calibration(slope=0.764, shift=0.11)
AFTER_TRAINING = Calibration(slope=0.212, shift=0.092)

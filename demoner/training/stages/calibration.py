"""Scoring the tagger on sentences that it did not learn from, and calibrating it on them."""

from collections.abc import Sequence
from dataclasses import replace

from demoner.base.calibration import AFTER_TRAINING, FROM_DEMONSTRATIONS
from demoner.evaluation.calibration import Calibration
from demoner.evaluation.scores import score
from demoner.runtime.reporting import notice
from demoner.settings import Settings
from demoner.text.sentence import Entity
from demoner.training.data import TrainingData
from demoner.training.folds import cross_validate, folds_report
from demoner.training.job import Job
from demoner.training.pipeline import Stage
from demoner.training.start import Tagger


class Calibrating(Stage):
    """On the folds and on the dev data. It reports the scores on each.

    Without enough of those, a tagger that came from a base gets the usual calibration of its kind.
    """

    @staticmethod
    def is_wanted(settings: Settings, data: TrainingData) -> bool:
        return bool(settings.folds or data.dev or settings.uses_base)

    def apply(self, tagger: Tagger, data: TrainingData, job: Job) -> Tagger:
        gold: list[Sequence[Entity]] = []
        predicted: list[Sequence[Entity]] = []
        if folds := self.settings.folds:
            fold_gold, fold_predicted = cross_validate(
                self.earlier, data, job, folds=folds, seed=self.settings.seed
            )
            job.reports["folds"] = folds_report(fold_gold, fold_predicted, folds)
            gold += fold_gold
            predicted += fold_predicted
        if data.dev:
            dev_gold = [sentence.all_entities for sentence in data.dev]
            dev_predicted = job.tag(tagger, data.dev, "scoring dev")
            scores = score(dev_gold, dev_predicted)
            job.reports["metrics"]["dev"] = scores
            job.history.add(dev_f1=scores["f1"])
            gold += dev_gold
            predicted += dev_predicted

        calibration = Calibration.fitted(gold, predicted)
        if calibration is None and gold:
            notice("too few entities were found in held-out sentences to calibrate on them")
        if calibration is None and self.settings.uses_base:
            is_trained = self.settings.epochs != 0 or data.unlabeled
            calibration = AFTER_TRAINING if is_trained else FROM_DEMONSTRATIONS
        return replace(tagger, calibration=calibration)

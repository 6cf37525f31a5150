"""`--retype`: fitting the masked language model's second opinion to the training mentions."""

from demoner.demonstrations.label_words import label_words
from demoner.evidence.retyping import Retyper
from demoner.model.masked_lm import MaskedLM
from demoner.settings import Settings
from demoner.training.data import TrainingData
from demoner.training.job import Job
from demoner.training.pipeline import Pipeline, Stage
from demoner.training.start import Tagger


class Retyping(Stage):
    def __init__(self, settings: Settings, earlier: Pipeline) -> None:
        super().__init__(settings, earlier)
        self._masked_lm = MaskedLM(settings.encoder, earlier.start.device)

    @staticmethod
    def is_wanted(settings: Settings, data: TrainingData) -> bool:
        return settings.retype

    def apply(self, tagger: Tagger, data: TrainingData, job: Job) -> Tagger:
        names = label_words(data.labels, self.settings)
        return tagger.with_evidence(Retyper.fitted(self._masked_lm, data.trained_on, names))

"""A training is a start, which gives a fresh tagger, and stages that each improve on it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from demoner.model.demo_source import DemoSource
from demoner.settings import Settings
from demoner.training.data import TrainingData
from demoner.training.job import Job
from demoner.training.start import Start, Tagger


class Stage(ABC):
    """Takes a tagger and data, and gives a tagger.

    A stage is made once, before any training, so its `__init__` is the place to load a model or
    to refuse a setting. It may then be applied several times: once more for each fold.

    `earlier` is the start with the stages before this one, for a stage that needs more taggers.
    """

    def __init__(self, settings: Settings, earlier: "Pipeline") -> None:
        self.settings = settings
        self.earlier = earlier

    @staticmethod
    def is_wanted(settings: Settings, data: TrainingData) -> bool:
        return True

    @abstractmethod
    def apply(self, tagger: Tagger, data: TrainingData, job: Job) -> Tagger:
        """The tagger's network may be changed in place."""


@dataclass(frozen=True)
class Pipeline:
    start: Start
    stages: tuple[Stage, ...] = ()

    @classmethod
    def of(
        cls, start: Start, kinds: Iterable[type[Stage]], settings: Settings, data: TrainingData
    ) -> "Pipeline":
        """With those of `kinds` that the settings and the data call for, in order."""
        pipeline = cls(start)
        for kind in kinds:
            if kind.is_wanted(settings, data):
                stage = kind(settings, pipeline)
                pipeline = cls(start, (*pipeline.stages, stage))
        return pipeline

    def train(self, data: TrainingData, job: Job, demos: DemoSource | None = None) -> Tagger:
        """`demos` takes the place of the demonstrations that the strategy would choose."""
        return self.apply(self.start.tagger(data, demos), data, job)

    def apply(self, tagger: Tagger, data: TrainingData, job: Job) -> Tagger:
        for stage in self.stages:
            tagger = stage.apply(tagger, data, job)
        return tagger

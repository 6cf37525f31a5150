"""A small student learns from a teacher's tag probabilities on raw text."""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch

from demoner.errors import DemonerError
from demoner.runtime.reporting import progress
from demoner.tagging.prediction import Predictor
from demoner.text.schemes import spans_from_tags
from demoner.text.sentence import Sentence
from demoner.training.data import TrainingData
from demoner.training.examples import Example
from demoner.training.job import Job
from demoner.training.loop import Trainer
from demoner.training.pipeline import Stage
from demoner.training.schedule import Schedule
from demoner.training.start import Tagger

_LABELLED_AT_ONCE = 500


class Distilling(Stage):
    """Takes the teacher, which may be an export, and gives a student from the earlier start.

    `data.train` is the raw text. This stage is `distill`'s, so `train`'s table leaves it out.
    """

    def apply(self, tagger: Predictor, data: TrainingData, job: Job) -> Tagger:
        examples = job.workers.map(lambda share: taught_examples(tagger, share), data.train)
        labelled = [example.sentence for example in examples]
        if not any(sentence.spans for sentence in labelled):
            raise DemonerError("the teacher finds no entity in the raw text")
        student = self.earlier.train(replace(data, train=labelled), job)
        schedule = Schedule.of(len(examples), self.settings)

        def batch_at(step: int, generator: random.Random) -> list[Example]:
            return [examples[index] for index in schedule.batch(step)]

        Trainer(student.network, schedule, self.settings, job).finish(batch_at)
        return student


def taught_examples(teacher: Predictor, sentences: Sequence[Sentence]) -> list[Example]:
    """Each sentence with the teacher's spans, and its probability of every tag at every word."""
    examples = []
    tags = teacher.network.tags
    words = sum(len(sentence.offsets) for sentence in sentences)
    with progress("labelling raw text", words, "word") as bar:
        for start in range(0, len(sentences), _LABELLED_AT_ONCE):
            batch = sentences[start : start + _LABELLED_AT_ONCE]
            for sentence, path in zip(batch, teacher.best_paths(batch, bar.update), strict=True):
                spans = tuple(spans_from_tags(tags[tag] for tag in path.tags))
                probabilities = torch.tensor(path.marginals(), dtype=torch.float32)
                examples.append(Example(replace(sentence, spans=spans), (), taught=probabilities))
    return examples

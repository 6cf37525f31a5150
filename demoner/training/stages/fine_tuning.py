"""Training on the labelled sentences."""

import random
from collections.abc import Callable

from demoner.demonstrations.strategies import strategy_named
from demoner.model.demo_source import demo_ids
from demoner.model.windows import DemoIds
from demoner.settings import Settings
from demoner.text.sentence import Sentence
from demoner.training.augmentation.swapping import MentionSwapper, demo_after_swap
from demoner.training.augmentation.term_examples import TermExamples
from demoner.training.data import TrainingData
from demoner.training.examples import BatchAt, Example
from demoner.training.head.outside_bias import favour_outside
from demoner.training.job import Job
from demoner.training.loop import Trainer
from demoner.training.pipeline import Stage
from demoner.training.schedule import Schedule
from demoner.training.start import Tagger

# A training sentence's demonstration, from the step, the sentence's index and its swapped form.
DemoAt = Callable[[int, int, Sentence], DemoIds]


class FineTuning(Stage):
    @staticmethod
    def is_wanted(settings: Settings, data: TrainingData) -> bool:
        # A search chooses the demonstrations in the middle of this training, so it does both.
        return settings.epochs != 0 and not strategy_named(settings.strategy).is_searched

    def apply(self, tagger: Tagger, data: TrainingData, job: Job) -> Tagger:
        return FineTuner(tagger, data, self.settings, job).finish(tagger)


class FineTuner:
    """One training of a tagger's network, which can pause and go on with other demonstrations."""

    def __init__(self, tagger: Tagger, data: TrainingData, settings: Settings, job: Job) -> None:
        self._sentences = sentences = data.trained_on
        self._dev = data.dev
        self._settings = settings
        self._job = job
        self.schedule = Schedule.of(len(sentences), settings)
        terms, style = data.trained_terms, data.word_style
        self._swap = MentionSwapper(sentences, settings.swap_mentions, terms, style)
        self._term_examples = TermExamples(sentences, terms, style, self.schedule)
        self._trainer = Trainer(tagger.network, self.schedule, settings, job)

    def train_until(self, step: int, demo_at: DemoAt) -> None:
        self._trainer.train_until(step, self._batches(demo_at))

    def finish(self, tagger: Tagger) -> Tagger:
        """Train to the end with the demonstrations of `tagger`, which has the same network."""
        demos = demo_ids(tagger.demo_source, self._sentences, tagger.network.subwords)

        def demo_at(step: int, index: int, swapped: Sentence) -> DemoIds:
            return demo_after_swap(tagger, demos[index], swapped)

        def dev_f1() -> float:
            return self._job.score(tagger, self._dev)["f1"]

        scores_dev = watches_dev(self._settings, self._job) and self._dev
        self._trainer.finish(self._batches(demo_at), dev_f1 if scores_dev else None)
        favour_outside(
            tagger.network,
            self._sentences,
            demos,
            bias=self._settings.outside_bias,
            term_share=self._term_examples.filled_share,
        )
        return tagger

    def _batches(self, demo_at: DemoAt) -> BatchAt:
        def batch_at(step: int, generator: random.Random) -> list[Example]:
            batch = [
                (index, self._swap(self._sentences[index], generator))
                for index in self.schedule.batch(step)
            ]
            batch += self._term_examples.at(step, generator)
            return [Example(sentence, demo_at(step, index, sentence)) for index, sentence in batch]

        return batch_at


def watches_dev(settings: Settings, job: Job) -> bool:
    """Whether dev is scored during training, which can take longer than the training itself."""
    return settings.keeps_best or job.history.is_logged

"""How long to train, and which sentences each step sees."""

import math
import random
from dataclasses import dataclass
from functools import lru_cache

from demoner.settings import Settings

_AVERAGE_EVERY = 3
# The defaults are set for this many sentences, and scale from there by a power law.
_USUAL_SENTENCES = 25
_USUAL_BATCH_SIZE = 5
_LARGEST_BATCH_SIZE = 32
_USUAL_EPOCHS = 20
_FEWEST_EPOCHS = 2
_FEWEST_STEPS = 80
# A tagger from a base starts near where it will end, so it takes this share of the epochs.
_SHARE_WITH_A_BASE = 0.25


@lru_cache(maxsize=1)
def _shuffled(size: int, seed: str) -> list[int]:
    order = list(range(size))
    random.Random(seed).shuffle(order)
    return order


@dataclass(frozen=True)
class Schedule:
    """`warmup` and `average` are shares of the steps: the first ones, and the last ones."""

    sentences: int
    batch_size: int
    epochs: int
    warmup: float
    average: float
    seed: int

    @classmethod
    def of(cls, sentences: int, settings: Settings) -> "Schedule":
        """25 sentences get 20 epochs in batches of 5; more get fewer epochs, in larger ones."""
        scale = sentences / _USUAL_SENTENCES
        batch_size = settings.batch_size
        if batch_size is None:
            scaled_size = round(_USUAL_BATCH_SIZE * scale**0.3)
            batch_size = min(_LARGEST_BATCH_SIZE, max(_USUAL_BATCH_SIZE, scaled_size))
        epochs = settings.epochs
        if epochs is None:
            scaled_epochs = round(_USUAL_EPOCHS * scale**-0.35)
            steps_an_epoch = math.ceil(sentences / batch_size)
            epochs = max(scaled_epochs, math.ceil(_FEWEST_STEPS / steps_an_epoch))
            if settings.uses_base:
                epochs = math.ceil(_SHARE_WITH_A_BASE * epochs)
            epochs = max(_FEWEST_EPOCHS, epochs)
        average = 0.0 if settings.keeps_best else settings.average
        return cls(sentences, batch_size, epochs, settings.warmup, average, settings.seed)

    @property
    def steps_an_epoch(self) -> int:
        return math.ceil(self.sentences / self.batch_size)

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_an_epoch

    def batch(self, step: int) -> list[int]:
        """The batch depends only on the step, so a resumed run and every process agree on it."""
        epoch, place = divmod(step, self.steps_an_epoch)
        order = _shuffled(self.sentences, f"{self.seed} order {epoch}")
        return order[place * self.batch_size : (place + 1) * self.batch_size]

    def rate_factor(self, step: int) -> float:
        """The rate rises, and then falls to zero. It stays at its peak if weights are averaged."""
        warmup_steps = int(self.warmup * self.steps)
        if step < warmup_steps:
            return (step + 1) / (warmup_steps + 1)
        if self.average:
            return 1.0
        return (self.steps - step) / (self.steps - warmup_steps)

    def is_averaged(self, step: int) -> bool:
        """Whether the weights after this step go into the mean. If any do, the last do."""
        steps_left = self.steps - 1 - step
        return steps_left < self.average * self.steps and steps_left % _AVERAGE_EVERY == 0

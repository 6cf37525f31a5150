"""How long to train, and which sentences each step sees."""

import math
import random
from dataclasses import dataclass
from functools import lru_cache

from demoner.settings import Settings

_AVERAGE_EVERY = 3


@lru_cache(maxsize=1)
def _shuffled(size: int, seed: str) -> list[int]:
    order = list(range(size))
    random.Random(seed).shuffle(order)
    return order


@dataclass(frozen=True)
class Schedule:
    sentences: int
    batch_size: int
    epochs: int
    warmup: float
    average: float
    seed: int

    @classmethod
    def of(cls, sentences: int, settings: Settings) -> "Schedule":
        """25 sentences get 20 epochs in batches of 5; more get fewer epochs, in larger ones."""
        scale = sentences / 25
        batch_size = settings.batch_size or min(32, max(5, round(5 * scale**0.3)))
        steps_an_epoch = math.ceil(sentences / batch_size)
        epochs = max(2, round(20 * scale**-0.35), math.ceil(80 / steps_an_epoch))
        average = 0.0 if settings.keeps_best else settings.average
        epochs = settings.epochs or epochs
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
        rising = int(self.warmup * self.steps)
        if step < rising:
            return (step + 1) / (rising + 1)
        return 1.0 if self.average else (self.steps - step) / (self.steps - rising)

    def is_averaged(self, step: int) -> bool:
        """Whether the weights after this step go into the mean. The last step's always do."""
        left = self.steps - 1 - step
        return left < self.average * self.steps and left % _AVERAGE_EVERY == 0

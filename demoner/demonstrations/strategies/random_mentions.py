import random

from demoner.demonstrations.mentions import occurrences
from demoner.demonstrations.record import Chooser, Demonstrations
from demoner.demonstrations.strategies.base import PerInputStrategy, Pool
from demoner.settings import DemoSettings
from demoner.text.sentence import Sentence


class RandomMentions(PerInputStrategy):
    """A random mention of each type, seeded by the input so that prediction repeats."""

    title = "Random entities"

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        by_type = occurrences(pool)

        def draw(sentence: Sentence) -> Demonstrations:
            seed = f"{settings.seed} {' '.join(sentence.words)}".encode(errors="replace")
            generator = random.Random(seed)
            # Only `random()` is promised to repeat across Python versions.
            return tuple(demos[int(generator.random() * len(demos))] for demos in by_type.values())

        return lambda sentences: [draw(sentence) for sentence in sentences]

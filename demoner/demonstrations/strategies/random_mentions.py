"""Mentions that are drawn anew for each input."""

from demoner.demonstrations.mentions import occurrences
from demoner.demonstrations.record import Chooser, Demonstrations
from demoner.demonstrations.strategies.base import PerInputStrategy, Pool
from demoner.demonstrations.strategies.drawing import draw, generator_for
from demoner.settings import DemoSettings
from demoner.text.sentence import Sentence


class RandomMentions(PerInputStrategy):
    """A random mention of each type, seeded by the input so that prediction repeats."""

    title = "Random entities"

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        by_type = occurrences(pool)

        def choose(sentence: Sentence) -> Demonstrations:
            generator = generator_for(settings.seed, " ".join(sentence.words))
            return tuple(draw(mentions, generator) for mentions in by_type.values())

        return lambda sentences: [choose(sentence) for sentence in sentences]

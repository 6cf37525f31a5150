"""Each type's most frequent mention, the search that starts from it, and its two controls."""

import random
from typing import Any

from demoner.demonstrations.mentions import popular
from demoner.demonstrations.record import Demonstration, Demonstrations, Parts
from demoner.demonstrations.strategies.base import FixedStrategy, Pool
from demoner.settings import DemoSettings


class Popular(FixedStrategy):
    """Each type's most frequent mention. Ties go to the first seen."""

    title = "Popular entities"

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        if settings.demos is not None:  # Sentences that the user gave to be shown are all shown.
            return tuple(Demonstration(sentence) for sentence in pool)
        return popular(pool)


class Search(FixedStrategy):
    """The best on dev of each type's `top_k` most frequent mentions, or nothing if that is best."""

    title = "Searched entities"
    own_settings = ("search", "try_nothing", "top_k", "max_combinations")
    suits_prompts = False
    is_searched = True

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        return popular(pool)


class Noise(FixedStrategy):
    """Random vocabulary entries, as many as `popular` takes: a control."""

    title = "Random tokens"
    stores_sentences = False
    suits_prompts = False

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        return popular(pool)

    def reworded(self, parts: Parts, subwords: Any, seed: int) -> Parts:
        generator = random.Random(seed)
        lengths = [len(subwords.of_words(part)) for part in parts]
        return tuple(subwords.random_entries(length, generator) for length in lengths)


class Nothing(FixedStrategy):
    """Nothing: the baseline."""

    title = "No demonstration"
    shows_anything = False
    stores_sentences = False

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        return ()

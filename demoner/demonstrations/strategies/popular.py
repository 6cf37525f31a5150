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
        # Sentences that the user gave as demonstrations are all shown.
        return popular(pool) if settings.demos is None else tuple(map(Demonstration, pool))


class Search(FixedStrategy):
    """The best on dev of each type's `top_k` most frequent mentions, or nothing if that is best."""

    title = "Searched entities"
    own_settings = ("search", "try_nothing", "top_k", "max_combinations")
    suits_prompts, is_searched = False, True

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        return popular(pool)


class Noise(FixedStrategy):
    """Random vocabulary entries, as many as `popular` takes: a control."""

    title = "Random tokens"
    stores_sentences = suits_prompts = False

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        return popular(pool)

    def reworded(self, parts: Parts, subwords: Any, seed: int) -> Parts:
        generator = random.Random(seed)
        return tuple(subwords.random_entries(len(subwords.of_words(p)), generator) for p in parts)


class Nothing(FixedStrategy):
    """Nothing: the baseline."""

    title = "No demonstration"
    shows_anything = stores_sentences = False

    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations:
        return ()

"""A strategy that the user wrote as a function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from demoner.demonstrations.record import Chooser, Demonstration, Demonstrations
from demoner.demonstrations.strategies.base import PerInputStrategy, Pool
from demoner.errors import DemonerError
from demoner.settings import DemoSettings
from demoner.text.sentence import Sentence


@dataclass
class OwnStrategy(PerInputStrategy):
    """The user's `function(sentence, pool)`, which gets a pool without the input."""

    function: Callable[..., Any]

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        def choose(sentence: Sentence) -> Demonstrations:
            others = [other for other in pool if other.key != sentence.key]
            chosen = self.function(sentence, others)
            demos = tuple(chosen) if isinstance(chosen, Iterable) else (chosen,)
            if not all(isinstance(demo, Demonstration) for demo in demos):
                raise DemonerError("a strategy must return a list of demoner.Demonstration")
            return demos

        return lambda sentences: [choose(sentence) for sentence in sentences]

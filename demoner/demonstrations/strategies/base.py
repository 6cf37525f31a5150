"""What a strategy knows about itself, so that no other code needs to know its name."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from demoner.demonstrations.record import Chooser, Demonstrations, Parts
from demoner.settings import DemoSettings
from demoner.text.sentence import Sentence

Pool = Sequence[Sentence]


class Strategy:
    """Subclass one of the two kinds below. Its docstring says what it shows, for the manual."""

    title = ""  # Its name in a paper's table, if that is not its name here.
    own_settings: tuple[str, ...] = ()  # Settings that matter only with this strategy.
    own_defaults: dict[str, Any] = {}  # They replace the recipe's, but not the user's settings.
    refused_templates: tuple[str, ...] = ()
    shows_anything = True
    stores_sentences = True  # Whether the model folder gets text from the pool.
    draws_on_raw_text = False  # Whether its pool is the unlabeled text.
    suits_prompts = True
    is_searched = False  # Whether training tries other demonstrations on dev data.
    is_partitioned = False  # Whether a prompt repeats its demonstrations for subsets of the types.

    def pick(self, settings: Any) -> tuple[str, str] | None:
        """For one that leaves the work to another strategy: which, and why."""
        return None

    def check(self, pool: Pool, settings: DemoSettings) -> None:
        """Refuse a pool that it cannot choose from, before any model is loaded."""


class FixedStrategy(Strategy, ABC):
    """Shows every input the same. The folder stores just those words, and can be exported."""

    @abstractmethod
    def choose(self, pool: Pool, settings: DemoSettings) -> Demonstrations: ...

    def choose_for_prompt(self, pool: Pool, settings: DemoSettings, dense: bool) -> Demonstrations:
        """`dense` asks for sentences with several entities, as the label-noise ablation needs."""
        return self.choose(pool, settings)

    def reworded(self, parts: Parts, subwords: Any, seed: int) -> Parts:
        """A last change to the rendered words, with the encoder's vocabulary at hand."""
        return parts


class PerInputStrategy(Strategy, ABC):
    """Chooses for each input. The folder stores the whole pool, and cannot be exported."""

    needs_text = False  # Whether an empty input leaves it nothing to go by.

    @abstractmethod
    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser: ...

    def save(self, chooser: Any, folder: Path) -> None:
        """Write what the model folder needs besides the pool."""

    def restore(self, pool: Pool, settings: DemoSettings, folder: Path) -> Chooser:
        return self.chooser(pool, settings)

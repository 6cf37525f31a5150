"""What tagging through a language model gave, and a count of all that went wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from demoner.demonstrations.label_metrics import label_metrics
from demoner.demonstrations.record import Demonstrations
from demoner.icl.methods import Exchange
from demoner.text.sentence import Entity, Sentence

FAULTS = {
    "failed": "requests that got no answer, and are not cached",
    "unparsed": "answers that could not be read",
    "cut_off": "answers cut off at max_tokens",
    "unknown_types": "pairs with an unknown type",
    "absent_mentions": "mentions that are not in their sentence",
    "overlapping": "mentions inside a longer one",
}

# The cases of each kind in FAULTS.
Faults = dict[str, list[str]]


@dataclass
class Outcome:
    """`entities` has an item for each record, and `demos` one for each sentence.

    `failures` maps the index of each record that lacks an answer to the cause.
    """

    entities: list[list[Entity]]
    demos: list[Demonstrations]
    exchanges: list[Exchange]
    faults: Faults = field(default_factory=lambda: {name: [] for name in FAULTS})
    failures: dict[int, str] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        """A cached answer counts with the time that it first took."""
        return sum(exchange.reply.seconds for exchange in self.exchanges)

    def figures(self, test: Sequence[Sentence], beta: float) -> dict[str, Any]:
        """Fault counts, costs, and the label metrics, averaged where demonstrations vary."""
        figures: dict[str, Any] = {name: len(cases) for name, cases in self.faults.items()}
        characters = [sum(map(len, exchange.request.turns)) for exchange in self.exchanges]
        figures["prompt_characters"] = fmean(characters)
        figures["prompt_tokens"] = self._mean_prompt_tokens()
        figures["seconds_per_sentence"] = self.seconds / len(self.demos)
        uses = Counter(self.demos)
        metrics = [label_metrics(demos, test, beta) for demos in uses]
        for name in metrics[0]:
            figures[name] = fmean([one[name] or 0 for one in metrics], weights=uses.values())
        return figures

    def _mean_prompt_tokens(self) -> float | None:
        """None unless the server counted them for every request that it answered."""
        counts = []
        for exchange in self.exchanges:
            if exchange.reply.prompt_tokens is not None:
                counts.append(exchange.reply.prompt_tokens)
            elif not exchange.reply.failure:
                return None
        return fmean(counts)

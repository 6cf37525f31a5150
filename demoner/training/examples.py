"""What a training step learns from, and the loss over it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from demoner.model.encoder import DemoCache
from demoner.model.network import Network
from demoner.model.subwords import Ids
from demoner.model.windows import DemoIds, Window, word_rows
from demoner.text.sentence import Sentence


@dataclass(frozen=True)
class Example:
    """The words in `unsure` may take any tag. `word_ids` replaces the sentence's own.

    `taught` is a teacher's (words, tags) probabilities, which then replace the sentence's spans.
    """

    sentence: Sentence
    demo: DemoIds
    unsure: frozenset[int] = frozenset()
    word_ids: Sequence[Ids] | None = None
    taught: torch.Tensor | None = None


# A step's examples, from the step and a generator that it seeds.
BatchAt = Callable[[int, random.Random], list[Example]]


def word_states(
    network: Network, windows: Sequence[Window], cache: DemoCache | None
) -> torch.Tensor:
    """Each word's state, the mean of its first and last subwords': (words, hidden)."""
    states = network.encoder(windows, cache).float()
    first, last = torch.from_numpy(word_rows(windows)).to(states.device)
    return (states[first] + states[last]) / 2


def summed_loss(
    network: Network, states: torch.Tensor, examples: Sequence[Example], margin: float
) -> torch.Tensor:
    """`states` is (words of all the examples, hidden)."""
    scores = network.head(states)
    if taught := [example.taught for example in examples if example.taught is not None]:
        targets = torch.cat(taught).to(states.device)
        return torch.nn.functional.cross_entropy(scores, targets, reduction="sum")
    tags = [network.tag_ids(example.sentence) for example in examples]
    unsure = [example.unsure for example in examples]
    return network.crf.loss(scores, tags, unsure, margin)

"""Starting the head from the mean state of each type's words."""

from collections.abc import Sequence

import torch

from demoner.corpus.schemes import split_tag
from demoner.corpus.sentence import Sentence
from demoner.tagger.network import Network
from demoner.tagger.windows import DemoIds

_LENGTH = 0.5
_SENTENCES_A_TYPE = 100


def enough_for_prototypes(sentences: Sequence[Sentence]) -> list[int]:
    """The indices of the first sentences of each type: a mean needs no more."""
    holders: dict[str, dict[int, None]] = {}
    for index, sentence in enumerate(sentences):
        for span in sentence.spans:
            holders.setdefault(span.label, {})[index] = None
    chosen = {index for found in holders.values() for index in list(found)[:_SENTENCES_A_TYPE]}
    return sorted(chosen | set(range(min(len(sentences), _SENTENCES_A_TYPE))))


@torch.no_grad()
def start_from_prototypes(
    network: Network, sentences: Sequence[Sentence], demos: Sequence[DemoIds]
) -> None:
    """Point each type's four rows from the mean of all words to the mean of its own."""
    kinds = {label: index for index, label in enumerate(["", *network.labels])}
    inputs, kinds_by_window = [], []
    for sentence, demo in zip(sentences, demos, strict=True):
        word_kinds = torch.zeros(len(sentence.words), dtype=torch.long)
        for span in sentence.spans:
            word_kinds[span.start : span.end] = kinds[span.label]
        windows = network.windows(sentence, demo)
        inputs += windows
        kinds_by_window += word_kinds.split([len(window.word_starts) for window in windows])

    sums = torch.zeros(len(kinds), network.head.in_features)
    for indices, states, _ in network.word_states(inputs):
        sums.index_add_(0, torch.cat([kinds_by_window[index] for index in indices]), states.cpu())
    counts = torch.cat(kinds_by_window).bincount(minlength=len(kinds))[:, None]
    centre = sums.sum(0) / counts.sum()
    directions = torch.nn.functional.normalize(sums / counts.clamp(min=1) - centre, dim=1)
    directions = _LENGTH * directions * (counts > 0)
    directions[kinds[""]] = 0
    rows = directions[[kinds[split_tag(tag)[1]] for tag in network.tags]]
    network.head.weight.copy_(rows)
    network.head.bias.copy_(-rows @ centre)

"""Starting the head from the mean state of each type's words."""

from collections.abc import Sequence

import torch
from torch.nn.functional import normalize

from demoner.model.network import Network
from demoner.model.windows import DemoIds, word_rows
from demoner.text.schemes import split_tag
from demoner.text.sentence import Sentence

_TYPE_LENGTH, _ROLE_LENGTH = 1.0, 0.3
# The roles of a mention's first word, and those of its last.
_EDGES = ("BS", "ES")
_SENTENCES_A_TYPE = 100


def _enough(sentences: Sequence[Sentence]) -> list[int]:
    """The indices of each type's first 100 sentences, which are enough for a mean."""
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
    """Point each type's four rows from the mean of all words to the mean of its own.

    The four rows (B, I, E, S) then differ by how mentions' first and last words differ from others.
    """
    sums, counts = _sums_by_tag(network, sentences, demos)
    roles, labels = zip(*map(split_tag, network.tags), strict=True)
    same_type = torch.tensor([[a == b for b in labels] for a in labels]).float()
    is_entity = torch.tensor([bool(label) for label in labels]).float()[:, None]
    type_counts = same_type @ counts
    type_means = same_type @ sums / type_counts.clamp(min=1)
    centre = sums.sum(0) / counts.sum()
    rows = _TYPE_LENGTH * normalize(type_means - centre, dim=1) * is_entity * (type_counts > 0)
    bias = -rows @ centre
    for edge in _EDGES:
        side = is_entity * torch.tensor([[1.0 if role in edge else -1.0] for role in roles])
        if all(counts[side == sign].sum() for sign in (1, -1)):
            direction = normalize((side * (sums - counts * type_means)).sum(0), dim=0)
            rows += _ROLE_LENGTH * side * direction
            bias -= _ROLE_LENGTH * side[:, 0] * (type_means @ direction)
    network.head.weight.copy_(rows)
    network.head.bias.copy_(bias)


def _sums_by_tag(
    network: Network, sentences: Sequence[Sentence], demos: Sequence[DemoIds]
) -> tuple[torch.Tensor, torch.Tensor]:
    """(tags, hidden) and (tags, 1): the sum of each tag's words' states, and their number."""
    inputs, tags_by_window = [], []
    for index in _enough(sentences):
        tags = network.tag_ids(sentences[index])
        windows = network.windows(sentences[index], demos[index])
        inputs += windows
        tags_by_window += torch.tensor(tags).split([window.word_count for window in windows])
    sums = torch.zeros(len(network.tags), network.head.in_features)
    for indices, states in network.output_states(inputs):
        words = states.cpu()[torch.from_numpy(word_rows([inputs[i] for i in indices]))].mean(0)
        sums.index_add_(0, torch.cat([tags_by_window[index] for index in indices]), words)
    return sums, torch.cat(tags_by_window).bincount(minlength=len(network.tags))[:, None].float()

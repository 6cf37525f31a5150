"""Starting the head from the mean state of each type's words."""

import random
from collections.abc import Sequence

import torch
from torch.nn.functional import normalize

from demoner.demonstrations.support import enough_of_each_type
from demoner.model.demo_source import DemoSource, demo_ids
from demoner.model.network import Network
from demoner.model.windows import DemoIds, word_rows
from demoner.settings import Settings
from demoner.text.schemes import split_tag
from demoner.text.sentence import Sentence
from demoner.training.augmentation.swapping import MentionSwapper
from demoner.training.data import TrainingData

# The lengths of the two parts of a tag's row: for its type, and for each edge of a mention.
_TYPE_LENGTH = 1.0
_ROLE_LENGTH = 0.3
_ROLES_OF_FIRST_WORD = "BS"
_ROLES_OF_LAST_WORD = "ES"
_COPIES_WITH_TERMS = 3


@torch.no_grad()
def start_from_prototypes(
    network: Network, data: TrainingData, demo_source: DemoSource, settings: Settings
) -> None:
    originals = data.trained_on
    sentences = list(originals)
    if data.trained_terms:
        # Copies with terms swapped in add those terms to each type's mean.
        swap = MentionSwapper(
            originals, settings.swap_mentions, data.trained_terms, data.word_style
        )
        generator = random.Random(settings.seed)
        sentences += [swap(sentence, generator) for sentence in originals * _COPIES_WITH_TERMS]
    chosen = enough_of_each_type(sentences)
    # A copy is shown its original's demonstration, as it is in training.
    shown_for = [originals[index % len(originals)] for index in chosen]
    demos = demo_ids(demo_source, shown_for, network.subwords)
    sums, counts = _sums_by_tag(network, [sentences[index] for index in chosen], demos)
    weight, bias = _prototype_rows(network.tags, sums, counts)
    network.head.start_from(weight, bias)


def _sums_by_tag(
    network: Network, sentences: Sequence[Sentence], demos: Sequence[DemoIds]
) -> tuple[torch.Tensor, torch.Tensor]:
    """The sum of the states of each tag's words, (tags, hidden), and their number, (tags, 1)."""
    windows = []
    tags_by_window: list[torch.Tensor] = []
    for sentence, demo in zip(sentences, demos, strict=True):
        own = network.windows(sentence, demo)
        tags = torch.tensor(network.tag_ids(sentence))
        windows += own
        tags_by_window += tags.split([window.word_count for window in own])

    sums = torch.zeros(len(network.tags), network.encoder.hidden_size)
    for indices, states in network.output_states(windows):
        first_and_last = torch.from_numpy(word_rows([windows[index] for index in indices]))
        word_states = states.cpu()[first_and_last].mean(0)
        word_tags = torch.cat([tags_by_window[index] for index in indices])
        sums.index_add_(0, word_tags, word_states)
    counts = torch.cat(tags_by_window).bincount(minlength=len(network.tags))
    return sums, counts[:, None].float()


def _prototype_rows(
    tags: Sequence[str], sums: torch.Tensor, counts: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The head's weight, (tags, hidden), and its bias, (tags,).

    Each type's four rows (B, I, E, S) point from the mean of all words to the mean of its own.
    They then differ by how mentions' first and last words differ from their other words.
    """
    roles, labels = zip(*map(split_tag, tags), strict=True)
    is_entity = torch.tensor([bool(label) for label in labels])
    same_type = torch.tensor([[one == other for other in labels] for one in labels]).float()
    type_counts = same_type @ counts
    type_means = same_type @ sums / type_counts.clamp(min=1)
    centre = sums.sum(0) / counts.sum()

    weight = _TYPE_LENGTH * normalize(type_means - centre, dim=1)
    weight[~is_entity | (type_counts[:, 0] == 0)] = 0
    bias = -weight @ centre

    offsets_from_type = sums - counts * type_means
    for edge_roles in (_ROLES_OF_FIRST_WORD, _ROLES_OF_LAST_WORD):
        # (tags, 1): 1 for a tag at this edge of a mention, -1 for one elsewhere in it, 0 for O.
        side = torch.tensor([[1.0 if role in edge_roles else -1.0] for role in roles])
        side[~is_entity] = 0
        if counts[side == 1].sum() and counts[side == -1].sum():
            direction = normalize((side * offsets_from_type).sum(0), dim=0)
            weight += _ROLE_LENGTH * side * direction
            bias -= _ROLE_LENGTH * side[:, 0] * (type_means @ direction)
    return weight, bias

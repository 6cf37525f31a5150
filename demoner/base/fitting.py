"""Setting a network's head and CRF from a base, the types' names and any labelled sentences.

There are no gradient steps: the encoder reads each sentence once, and the rest is closed form.
"""

from collections.abc import Sequence

import torch
from torch.nn.functional import one_hot, pad

from demoner.base.head import BaseHead
from demoner.base.states import encode
from demoner.demonstrations.record import Parts
from demoner.demonstrations.support import enough_of_each_type
from demoner.model.network import Network
from demoner.model.windows import DemoIds, word_rows
from demoner.text.schemes import OUTSIDE, split_tag
from demoner.text.sentence import Sentence, labels_of

# In tag scores: how far a labelled word's tag should lead each other tag.
_MARGIN = 2.0
_RIDGE_PENALTY = 0.1
# On text unlike its pre-training, a base misses more entities than it invents, so O is lowered.
_OUTSIDE_BIAS = -0.5
# A word whose tag already leads by the margin only holds the scores near it in place.
_WEIGHT_OF_A_RIGHT_WORD = 0.2
# Features have a length of about one. This extra, constant one lets the bias move too.
_CONSTANT_FEATURE = 0.3


@torch.no_grad()
def fit_head(
    network: Network, head: BaseHead, demonstration: Parts, sentences: Sequence[Sentence]
) -> None:
    """`network` has the base's adapter, and `demonstration` opens with the names of its types."""
    network.eval()
    head = head.to(network.encoder.device)
    labels = network.labels
    demo = tuple(network.subwords.of_words(part) for part in demonstration)
    sentences = [sentences[index] for index in enough_of_each_type(sentences)]
    any_input = network.windows(Sentence.from_words(["."]), demo)
    _, name_states = encode(network.encoder, any_input, len(labels))

    states = _word_states(network, sentences, demo)
    mention_sums = torch.zeros_like(name_states)
    for sentence, word_states in zip(sentences, states, strict=True):
        mention_sums += head.mention_sums(word_states, sentence.spans, labels)
    weight, bias = head.linear(name_states, mention_sums)

    if sentences:
        gold = [tag for sentence in sentences for tag in network.tag_ids(sentence)]
        gold_tags = torch.tensor(gold, device=weight.device)
        is_labelled = _tags_labelled(network.tags, labels_of(sentences)).to(weight.device)
        weight, bias = _corrected(head, weight, bias, torch.cat(states), gold_tags, is_labelled)
    network.head.start_from(weight, bias)
    network.head.favour(network.tags.index(OUTSIDE), _OUTSIDE_BIAS)

    start, step, end = head.transitions(len(labels))
    network.crf.start_transitions.copy_(start)
    network.crf.transitions.copy_(step)
    network.crf.end_transitions.copy_(end)


def _word_states(
    network: Network, sentences: Sequence[Sentence], demo: DemoIds
) -> list[torch.Tensor]:
    """For each sentence, (words, hidden)."""
    windows = [window for sentence in sentences for window in network.windows(sentence, demo)]
    by_window: dict[int, torch.Tensor] = {}
    for indices, output_states in network.output_states(windows):
        batch = [windows[index] for index in indices]
        word_states = output_states[torch.from_numpy(word_rows(batch))].mean(0)
        pieces = word_states.split([window.word_count for window in batch])
        by_window.update(zip(indices, pieces, strict=True))
    if not windows:
        return []
    in_order = torch.cat([by_window[index] for index in range(len(windows))])
    return list(in_order.split([len(sentence.words) for sentence in sentences]))


def _tags_labelled(tags: Sequence[str], labels: Sequence[str]) -> torch.Tensor:
    """(tags,): whether the sentences can speak of a tag. They cannot for a type that they lack."""
    return torch.tensor([tag == OUTSIDE or split_tag(tag)[1] in labels for tag in tags])


def _corrected(
    head: BaseHead,
    weight: torch.Tensor,
    bias: torch.Tensor,
    states: torch.Tensor,
    gold: torch.Tensor,
    is_labelled: torch.Tensor,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The weight and bias, plus a ridge regression on what their scores lack at labelled words.

    Names and mean mentions say nothing of what is not an entity, or of where one ends.
    """
    scores = states @ weight.T + bias  # (words, tags)
    changes = _changes_to_lead(scores.masked_fill(~is_labelled, -torch.inf), gold)
    word_weights = torch.where(changes.any(1, keepdim=True), 1.0, _WEIGHT_OF_A_RIGHT_WORD)
    # A type with only a name moves with O, so that it is found as often as it was.
    changes[:, ~is_labelled] = changes[:, :1]

    features = pad(head.features(states), (0, 1), value=_CONSTANT_FEATURE)  # (words, hidden + 1)
    weighted = (word_weights * features).T
    penalty = _RIDGE_PENALTY * torch.eye(len(weighted), device=features.device)
    solution = torch.linalg.solve(weighted @ features + penalty, weighted @ changes).T
    more_weight, more_bias = head.on_states(solution[:, :-1], _CONSTANT_FEATURE * solution[:, -1])
    return weight + more_weight, bias + more_bias


def _changes_to_lead(scores: torch.Tensor, gold: torch.Tensor) -> torch.Tensor:
    """(words, tags): changes after which each word's gold tag leads by the margin.

    The gold tag rises by half of its largest shortfall, and its rivals fall by the rest.
    """
    is_gold = one_hot(gold, scores.shape[1]).bool()
    gold_scores = scores[is_gold].unsqueeze(1)
    shortfalls = (scores + _MARGIN - gold_scores).clamp(min=0).masked_fill(is_gold, 0)
    rise = shortfalls.amax(1, keepdim=True) / 2
    falls = (shortfalls - rise).clamp(min=0)
    return torch.where(is_gold, rise, -falls)

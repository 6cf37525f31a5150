"""The CRF's loss on an episode."""

import torch
from torch.nn.utils.rnn import pad_sequence

from demoner.base.head import BaseHead
from demoner.model.crf import FORBIDDEN, log_partition
from demoner.pretraining.episodes import Episode
from demoner.text.schemes import iobes_tags, split_tag, tags_from_spans


def episode_loss(
    head: BaseHead, episode: Episode, word_states: torch.Tensor, name_states: torch.Tensor
) -> torch.Tensor:
    """The negative log-likelihood for each word, from (words, hidden) and (types, hidden).

    Each sentence is tagged twice, which costs the encoder nothing: from the demonstration alone,
    and with the mentions in the episode's other sentences as known ones.
    """
    states = word_states.split([len(sentence.words) for sentence in episode.sentences])
    own_sums = torch.stack(
        [
            head.mention_sums(words, sentence.spans, episode.labels)
            for words, sentence in zip(states, episode.sentences, strict=True)
        ]
    )
    is_other = 1 - torch.eye(len(states), device=word_states.device)
    known = [torch.einsum("so,oth->sth", is_other, own_sums)]
    if episode.can_tag_from_names:
        known.append(torch.zeros_like(own_sums))

    padded = pad_sequence(list(states), batch_first=True)
    losses = []
    for mention_sums in known:
        weight, bias = head.linear(name_states, mention_sums)
        emissions = padded @ weight.mT + bias[:, None]
        losses.append(_partial_loss(head, episode, emissions))
    return torch.stack(losses).mean() / len(word_states)


def _partial_loss(head: BaseHead, episode: Episode, emissions: torch.Tensor) -> torch.Tensor:
    """log(all paths / paths that the labels allow), from (sentences, words, tags)."""
    allowed = pad_sequence(_allowed_tags(episode), batch_first=True).to(emissions.device)
    is_word = allowed.any(2)
    # Both sums are found in one batch.
    both = torch.cat([emissions, emissions.masked_fill(~allowed, FORBIDDEN)])
    transitions = head.transitions(len(episode.labels))
    log_sums = log_partition(both.transpose(0, 1), is_word.repeat(2, 1).T, *transitions)
    every, right = log_sums.chunk(2)
    return (every - right).sum()


def _allowed_tags(episode: Episode) -> list[torch.Tensor]:
    """For each sentence, (words, tags): whether the word may have that tag."""
    tags = iobes_tags(episode.labels)
    is_open = torch.tensor([split_tag(tag)[1] in episode.open_labels for tag in tags])
    found = []
    for sentence, unsure in zip(episode.sentences, episode.unsure, strict=True):
        gold = [tags.index(tag) for tag in tags_from_spans(sentence.spans, len(sentence.words))]
        allowed = torch.nn.functional.one_hot(torch.tensor(gold), len(tags)).bool()
        allowed[unsure] |= is_open
        found.append(allowed)
    return found

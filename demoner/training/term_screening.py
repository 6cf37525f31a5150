"""Keeping a glossary's likely mistakes out of training, where a few wrong types cost a lot."""

import random
from collections.abc import Sequence

import torch
from torch.nn.functional import normalize, one_hot

from demoner.model.network import Network
from demoner.text.terms import TermList
from demoner.text.words import WordStyle
from demoner.training.swapping import as_mention

_MOST_TERMS, _FEWEST_A_TYPE = 2_000, 100
# A term is left out if another type leads its own by this much, on a scale from 0 to 1.
_CLEAR_LEAD = 0.2


def plausible_terms(
    network: Network, terms: Sequence[TermList], style: WordStyle, seed: int
) -> tuple[TermList, ...]:
    """The corrections, and a sample of the glossaries without terms that look like another type."""
    corrections = tuple(one for one in terms if not one.is_glossary)
    glossaries = [one.by_type for one in terms if one.is_glossary]
    generator, rows = random.Random(f"{seed} screening"), []
    most = max(_FEWEST_A_TYPE, _MOST_TERMS // len(network.labels))
    for number, label in enumerate(network.labels):
        own = [term for one in glossaries for term in one.get(label, ())]
        rows += [(term, number) for term in generator.sample(own, min(most, len(own)))]
    if not rows:
        return corrections
    texts, types = [term for term, _ in rows], torch.tensor([number for _, number in rows])
    scores = scores_from_the_others(_vectors(network, texts, style), types)
    leads = scores.amax(1) - scores[range(len(rows)), types]
    kept: dict[str, list[str]] = {}
    for (term, number), lead in zip(rows, leads, strict=True):
        if lead < _CLEAR_LEAD:
            kept.setdefault(network.labels[number], []).append(term)
    return (*corrections, TermList(kept))


def scores_from_the_others(vectors: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
    """(terms, types): what a ridge regression fitted to all other terms predicts for each."""
    targets = one_hot(types).to(vectors)
    mean = targets.mean(0)
    targets = targets - mean
    solved = torch.linalg.solve(vectors.T @ vectors + torch.eye(vectors.shape[1]), vectors.T).T
    # Taking out each term's pull on its own prediction equals fitting again without that term.
    pull = (vectors * solved).sum(1, keepdim=True)
    return mean + (vectors @ (solved.T @ targets) - pull * targets) / (1 - pull)


def _vectors(network: Network, texts: Sequence[str], style: WordStyle) -> torch.Tensor:
    """Each term is read alone, since a sentence chosen for its type would give that type away."""
    windows = [network.windows(as_mention(text, style), ())[0] for text in texts]
    vectors = torch.zeros(len(texts), network.head.in_features)
    for indices, states in network.output_states(windows):
        parts = states.float().cpu().split([len(windows[index].outputs) for index in indices])
        vectors[indices] = torch.stack([part.mean(0) for part in parts])
    return normalize(vectors - vectors.mean(0), dim=1)

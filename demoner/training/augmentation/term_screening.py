"""Keeping a term list's likely mistakes out of training, where a few wrong types cost a lot.

This decides only what is trained on. The tagger keeps every term, and uses it when it tags.
"""

import random
from collections.abc import Sequence

import torch
from torch.nn.functional import normalize, one_hot

from demoner.model.network import Network
from demoner.text.terms import TermList
from demoner.text.words import WordStyle
from demoner.training.augmentation.swapping import as_mention

# The encoder reads each term, so only a sample is screened. A training has room for no more.
_MOST_TERMS = 2_000
_ALWAYS_ROOM_FOR_A_TYPE = 100
# A term is left out if another type leads its own by this much, on a scale from 0 to 1.
_CLEAR_LEAD = 0.2


def plausible_terms(
    network: Network, lists: Sequence[TermList], style: WordStyle, seed: int
) -> dict[str, list[str]]:
    """A sample of each type's terms, without those that look clearly more like another type's."""
    generator = random.Random(f"{seed} screening")
    most = max(_ALWAYS_ROOM_FOR_A_TYPE, _MOST_TERMS // len(network.labels))
    terms: list[str] = []
    types: list[int] = []
    for number, label in enumerate(network.labels):
        own = [term for term_list in lists for term in term_list.by_type.get(label, ())]
        sample = generator.sample(own, min(most, len(own)))
        terms += sample
        types += [number] * len(sample)
    if not terms:
        return {}

    scores = scores_from_the_others(_vectors(network, terms, style), torch.tensor(types))
    leads = scores.amax(1) - scores[range(len(terms)), types]
    kept: dict[str, list[str]] = {}
    for term, number, lead in zip(terms, types, leads, strict=True):
        if lead < _CLEAR_LEAD:
            kept.setdefault(network.labels[number], []).append(term)
    return kept


def scores_from_the_others(vectors: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
    """What a ridge regression that is fitted to all other terms predicts for each: (terms, types).

    `vectors` is (terms, hidden), and `types` is (terms,).
    """
    targets = one_hot(types).to(vectors)
    mean = targets.mean(0)
    targets = targets - mean
    covariance = vectors.T @ vectors + torch.eye(vectors.shape[1])
    solved = torch.linalg.solve(covariance, vectors.T).T
    fitted = vectors @ (solved.T @ targets)
    # Taking out a term's leverage on its own prediction equals fitting again without that term.
    leverage = (vectors * solved).sum(1, keepdim=True)
    return mean + (fitted - leverage * targets) / (1 - leverage)


def _vectors(network: Network, terms: Sequence[str], style: WordStyle) -> torch.Tensor:
    """Centred unit vectors of shape (terms, hidden).

    Each term is read alone, since a sentence chosen for its type would give that type away.
    """
    windows = [network.windows(as_mention(term, style), ())[0] for term in terms]
    vectors = torch.zeros(len(terms), network.encoder.hidden_size)
    for indices, states in network.output_states(windows):
        lengths = [len(windows[index].outputs) for index in indices]
        states_by_term = states.float().cpu().split(lengths)
        vectors[indices] = torch.stack([own.mean(0) for own in states_by_term])
    return normalize(vectors - vectors.mean(0), dim=1)

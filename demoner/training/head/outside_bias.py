"""Correcting a tagger that was trained only on sentences with entities."""

from collections.abc import Sequence

import numpy as np

from demoner.model.network import Network
from demoner.model.windows import DemoIds
from demoner.text.schemes import OUTSIDE
from demoner.text.sentence import Sentence

_NEARLY_ALL = 0.9
_MOST_SENTENCES = 25
# The bonus for O is at most this share of the lead that training mentions have over O.
_SHARE_OF_LEAD = 0.25


def favour_outside(
    network: Network,
    sentences: Sequence[Sentence],
    demos: Sequence[DemoIds],
    *,
    bias: float,
    term_share: float,
) -> None:
    """Raise O's score, since data picked for its entities teaches a tagger to expect too many.

    Examples made from terms are such data too. They add up to one more bonus, by `term_share`.
    """
    holders = [index for index, sentence in enumerate(sentences) if sentence.spans]
    bonuses = term_share
    if len(holders) >= _NEARLY_ALL * len(sentences):
        bonuses += 1
    if not (bias and holders and bonuses):
        return
    chosen = holders[:_MOST_SENTENCES]
    lead = _median_lead(network, [sentences[at] for at in chosen], [demos[at] for at in chosen])
    bonus = min(bias, _SHARE_OF_LEAD * lead)
    network.head.favour(network.tags.index(OUTSIDE), bonuses * bonus)


def _median_lead(
    network: Network, sentences: Sequence[Sentence], demos: Sequence[DemoIds]
) -> float:
    """How far the best tag outscores O, at the words of mentions."""
    outside = network.tags.index(OUTSIDE)
    leads = []
    for sentence, scores in zip(sentences, network.emissions(sentences, demos), strict=True):
        for span in sentence.spans:
            leads += [word.max() - word[outside] for word in scores[span.start : span.end]]
    return float(np.median(leads))

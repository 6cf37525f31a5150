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
    bias: float,
    terms: float,
) -> None:
    """Raise O's score, since data picked for its entities teaches a tagger to expect too many.

    Terms are such data too. `terms`, from 0 to 1, is how much of the room for them was filled.
    """
    holders = [index for index, sentence in enumerate(sentences) if sentence.spans]
    times = terms + (len(holders) >= _NEARLY_ALL * len(sentences))
    if not (bias and holders and times):
        return
    chosen, outside = holders[:_MOST_SENTENCES], network.tags.index(OUTSIDE)
    emissions = network.emissions([sentences[i] for i in chosen], [demos[i] for i in chosen])
    leads = [
        word.max() - word[outside]
        for index, scores in zip(chosen, emissions, strict=True)
        for span in sentences[index].spans
        for word in scores[span.start : span.end]
    ]
    network.head.bias.data[outside] += times * min(bias, _SHARE_OF_LEAD * float(np.median(leads)))

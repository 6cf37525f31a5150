"""Spoiling demonstrations on purpose, as section 3 of the LSP paper does."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

from demoner.demonstrations.record import Demonstration
from demoner.text.sentence import Sentence

MASK = "***"


def with_label_noise(
    demos: Sequence[Demonstration], labels: Sequence[str], accuracy: float, seed: int
) -> tuple[Demonstration, ...]:
    """Algorithm 3: in each demonstration, a share of the spans (rounded down) gets a wrong type."""
    generator = random.Random(f"{seed} noise")
    noisy = []
    for demo in demos:
        spans = list(demo.spans)
        # Rounding comes first, since in floats 10 * (1 - 0.9) is just under 1.
        wrong_count = math.floor(round(len(spans) * (1 - accuracy), 9))
        for index in generator.sample(range(len(spans)), wrong_count):
            others = [label for label in labels if label != spans[index].label]
            spans[index] = replace(spans[index], label=generator.choice(others))
        noisy.append(Demonstration(replace(demo.sentence, spans=tuple(spans))))
    return tuple(noisy)


def masked_text(sentence: Sentence) -> str:
    """Section 3.1: every word hidden. The answer beside it keeps its mentions."""
    return " ".join([MASK] * len(sentence.words))

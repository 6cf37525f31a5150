"""Label subset partition: Algorithm 1 of the LSP paper."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from demoner.demonstrations.record import Demonstration
from demoner.runtime.reporting import notice

Partition = list[frozenset[str]]

_RESTARTS = 20
_SHUFFLES = 100


def label_partitions(
    labels: Sequence[str], proportion: float, count: int, seed: int
) -> list[Partition]:
    """`count` ways to cut the types into subsets, with no subset twice where that can be had."""
    size = math.ceil(len(labels) * Fraction(str(proportion)))  # Floats would round 7 up to 8.
    generator = random.Random(f"{seed} partition")

    def drawn() -> Partition:
        order = generator.sample(list(labels), len(labels))
        return [frozenset(order[start : start + size]) for start in range(0, len(order), size)]

    attempts = []
    for _ in range(_RESTARTS):
        partitions: list[Partition] = []
        seen: set[frozenset[str]] = set()
        for _ in range(count):
            options = (drawn() for _ in range(_SHUFFLES))
            partitions.append(min(options, key=lambda option: len(seen.intersection(option))))
            seen.update(partitions[-1])
        if len(seen) == sum(map(len, partitions)):
            return partitions
        attempts.append((len(seen), partitions))
    notice(
        f"found no {count} partitions of {len(labels)} types into subsets of {size} without "
        "a repeated subset, so some demonstrations repeat"
    )
    return max(attempts, key=lambda attempt: attempt[0])[1]


def restricted(demo: Demonstration, labels: frozenset[str]) -> Demonstration:
    """A copy whose sentence has lost the other types' spans, so no template brings them back."""
    kept = tuple(span for span in demo.sentence.spans if span.label in labels)
    shown = [span for span in demo.spans if span.label in labels]
    return Demonstration(replace(demo.sentence, spans=kept), shown)


def partitioned(
    demos: Sequence[Demonstration], partitions: Sequence[Partition], *, keep_empty: bool = False
) -> tuple[Demonstration, ...]:
    """A copy of each demonstration for each subset.

    Unless `keep_empty`, a subset keeps only as many copies with no span as there are subsets.
    """
    copies = []
    for partition in partitions:
        for subset in partition:
            empty = 0
            for copy in (restricted(demo, subset) for demo in demos):
                empty += not copy.spans
                if copy.spans or keep_empty or empty <= len(partition):
                    copies.append(copy)
    return tuple(copies)

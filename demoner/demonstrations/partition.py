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
    # A fraction is exact. In floats 25 * 0.28 is just over 7, which would be rounded up to 8.
    size = math.ceil(len(labels) * Fraction(str(proportion)))
    generator = random.Random(f"{seed} partition")

    attempts = []
    for _ in range(_RESTARTS):
        partitions = _least_repeating(labels, size, count, generator)
        if _distinct_subsets(partitions) == sum(map(len, partitions)):
            return partitions
        attempts.append(partitions)
    notice(
        f"found no {count} partitions of {len(labels)} types into subsets of {size} without "
        "a repeated subset, so some demonstrations repeat"
    )
    return max(attempts, key=_distinct_subsets)


def _least_repeating(
    labels: Sequence[str], size: int, count: int, generator: random.Random
) -> list[Partition]:
    """Each partition is the one of many shuffles that repeats the fewest earlier subsets."""
    partitions: list[Partition] = []
    seen: set[frozenset[str]] = set()
    for _ in range(count):
        options = [_shuffled_partition(labels, size, generator) for _ in range(_SHUFFLES)]
        best = min(options, key=lambda option: len(seen.intersection(option)))
        partitions.append(best)
        seen.update(best)
    return partitions


def _shuffled_partition(labels: Sequence[str], size: int, generator: random.Random) -> Partition:
    order = generator.sample(list(labels), len(labels))
    return [frozenset(order[start : start + size]) for start in range(0, len(order), size)]


def _distinct_subsets(partitions: Sequence[Partition]) -> int:
    return len({subset for partition in partitions for subset in partition})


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
            empty_copies = 0
            for demo in demos:
                copy = restricted(demo, subset)
                if not copy.spans:
                    empty_copies += 1
                if copy.spans or keep_empty or empty_copies <= len(partition):
                    copies.append(copy)
    return tuple(copies)

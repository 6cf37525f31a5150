"""Seeded subsets of a corpus."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from demoner.corpus.schemes import OUTSIDE, tags_from_spans
from demoner.corpus.sentence import Sentence
from demoner.errors import DemonerError

Item = TypeVar("Item")


def _tag_set(sentence: Sentence) -> frozenset[str]:
    return frozenset(tags_from_spans(sentence.spans, len(sentence.offsets)))


def passes_paper_filter(sentence: Sentence) -> bool:
    """The demonstration paper scores only sentences with two or more different IOBES tags."""
    return len(_tag_set(sentence)) > 1


def fixed_sample(items: Sequence[Item], size: int, seed: int = 0) -> list[Item]:
    """At most `size` items (0 for all), in their order, and the same ones every time."""
    if not 0 < size < len(items):
        return list(items)
    return [items[index] for index in sorted(random.Random(seed).sample(range(len(items)), size))]


def hold_out(sentences: Sequence[Sentence], size: int, seed: int) -> set[int]:
    """Up to `size` indices whose removal leaves every type in the rest."""
    types = [{span.label for span in sentence.spans} for sentence in sentences]
    left = Counter(label for labels in types for label in labels)
    held: set[int] = set()
    for index in random.Random(seed).sample(range(len(sentences)), len(sentences)):
        if len(held) < size and all(left[label] > 1 for label in types[index]):
            held.add(index)
            left.subtract(types[index])
    return held


def covering_sample(sentences: Sequence[Sentence], size: int, seed: int) -> list[Sentence]:
    """`size` random sentences that between them hold every IOBES tag of the corpus."""
    if not 1 <= size <= len(sentences):
        raise DemonerError(f"cannot draw {size} sentences from {len(sentences)}")
    order = random.Random(seed).sample(range(len(sentences)), len(sentences))
    tags = {index: _tag_set(sentences[index]) for index in order}
    # Covering in the shuffled order departs least from a plain random sample.
    cover = _without_spares(_first_holders(tags), tags)
    if len(cover) > size:
        cover = _smallest_cover(tags)
    if len(cover) > size:
        every_tag = frozenset().union(*tags.values()) - {OUTSIDE}
        raise DemonerError(
            f"{size} sentences cannot cover the corpus' {len(every_tag)} IOBES entity tags; "
            f"ask for at least {len(cover)}"
        )
    rest = [index for index in order if index not in cover]
    return [sentences[index] for index in sorted([*cover, *rest[: size - len(cover)]])]


def _first_holders(tags: dict[int, frozenset[str]]) -> list[int]:
    holders: dict[str, int] = {}
    for index, held in tags.items():
        for tag in held:
            holders.setdefault(tag, index)
    return sorted(set(holders.values()))


def _without_spares(cover: list[int], tags: dict[int, frozenset[str]]) -> set[int]:
    counts = Counter(tag for index in cover for tag in tags[index])
    kept = set(cover)
    for index in cover:
        if all(counts[tag] > 1 for tag in tags[index]):
            kept.remove(index)
            counts.subtract(tags[index])
    return kept


def _smallest_cover(tags: dict[int, frozenset[str]]) -> set[int]:
    """Exact set cover, so that "cannot" is true."""
    from scipy.optimize import LinearConstraint, milp

    holders = {held: index for index, held in reversed(tags.items())}
    names = sorted(frozenset().union(*holders))
    holds = [[name in held for held in holders] for name in names]
    ones = [1] * len(holders)
    solution = milp(ones, integrality=ones, constraints=LinearConstraint(holds, lb=1))
    return {index for index, used in zip(holders.values(), solution.x, strict=True) if used > 0.5}

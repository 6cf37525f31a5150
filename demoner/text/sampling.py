"""Seeded subsets of a corpus."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from demoner.errors import DemonerError
from demoner.text.schemes import OUTSIDE, tags_from_spans
from demoner.text.sentence import Sentence

Item = TypeVar("Item")

_LARGEST_EXACT_COVER = 300_000  # Tags times different sets of tags.
_EXACT_COVER_SECONDS = 3


def _tag_set(sentence: Sentence) -> frozenset[str]:
    return frozenset(tags_from_spans(sentence.spans, len(sentence.offsets)))


def passes_paper_filter(sentence: Sentence) -> bool:
    """The demonstration paper scores only sentences with two or more different IOBES tags."""
    return len(_tag_set(sentence)) > 1


def fixed_sample(items: Sequence[Item], size: int, seed: int = 0) -> list[Item]:
    """At most `size` items (0 for all), in their order, and the same ones every time."""
    if not 0 < size < len(items):
        return list(items)
    chosen = random.Random(seed).sample(range(len(items)), size)
    return [items[index] for index in sorted(chosen)]


def _shuffled_indices(count: int, seed: int) -> list[int]:
    return random.Random(seed).sample(range(count), count)


def hold_out(sentences: Sequence[Sentence], size: int, seed: int) -> set[int]:
    """Up to `size` indices whose removal leaves every type in the rest."""
    types = [{span.label for span in sentence.spans} for sentence in sentences]
    left = Counter(label for labels in types for label in labels)
    held: set[int] = set()
    for index in _shuffled_indices(len(sentences), seed):
        if len(held) < size and all(left[label] > 1 for label in types[index]):
            held.add(index)
            left.subtract(types[index])
    return held


def covering_sample(sentences: Sequence[Sentence], size: int, seed: int) -> list[Sentence]:
    """`size` random sentences that between them hold every IOBES tag of the corpus."""
    if not 1 <= size <= len(sentences):
        raise DemonerError(f"cannot draw {size} sentences from {len(sentences)}")
    order = _shuffled_indices(len(sentences), seed)
    tags = {index: _tag_set(sentences[index]) for index in order}
    # Taking each tag's first sentence in the shuffled order keeps the sample nearly random.
    cover = _without_spares(_first_holders(tags), tags)
    if len(cover) > size:
        cover = _smaller_cover(cover, tags, size)
    rest = [index for index in order if index not in cover]
    chosen = [*cover, *rest[: size - len(cover)]]
    return [sentences[index] for index in sorted(chosen)]


def _smaller_cover(cover: set[int], tags: dict[int, frozenset[str]], size: int) -> set[int]:
    """A cover of at most `size` sentences, or an error that says how many it takes."""
    if smallest := _smallest_cover(tags):
        cover = smallest
        failure = f"{size} sentences cannot"
    else:
        cover = min(cover, _greedy_cover(tags), key=len)
        failure = f"found no {size} sentences that"
    if len(cover) > size:
        every_tag = frozenset().union(*tags.values()) - {OUTSIDE}
        raise DemonerError(
            f"{failure} cover the corpus' {len(every_tag)} IOBES entity tags; "
            f"ask for at least {len(cover)}"
        )
    return cover


def _first_holders(tags: dict[int, frozenset[str]]) -> list[int]:
    holders: dict[str, int] = {}
    for index, held in tags.items():
        for tag in held:
            holders.setdefault(tag, index)
    return sorted(set(holders.values()))


def _without_spares(cover: list[int], tags: dict[int, frozenset[str]]) -> set[int]:
    """The cover without the sentences whose every tag another of them holds too."""
    counts = Counter(tag for index in cover for tag in tags[index])
    kept = set(cover)
    for index in cover:
        if all(counts[tag] > 1 for tag in tags[index]):
            kept.remove(index)
            counts.subtract(tags[index])
    return kept


def _smallest_cover(tags: dict[int, frozenset[str]]) -> set[int] | None:
    """Exact set cover, or None where that would take more than a few seconds."""
    from scipy.optimize import LinearConstraint, milp

    holders = {held: index for index, held in reversed(tags.items())}
    names = sorted(frozenset().union(*holders))
    if len(names) * len(holders) > _LARGEST_EXACT_COVER:
        return None
    holds = [[name in held for held in holders] for name in names]
    ones = [1] * len(holders)
    each_tag_is_held = LinearConstraint(holds, lb=1)
    options = {"time_limit": _EXACT_COVER_SECONDS}
    found = milp(ones, integrality=ones, constraints=each_tag_is_held, options=options)
    if not found.success:
        return None
    return {index for index, used in zip(holders.values(), found.x, strict=True) if used > 0.5}


def _greedy_cover(tags: dict[int, frozenset[str]]) -> set[int]:
    """Again and again, take the sentence that adds the most. A rare tag counts for more."""
    counts = Counter(tag for held in tags.values() for tag in held)
    missing = set(counts)
    cover = []

    def gain(index: int) -> float:
        return math.fsum(counts[tag] ** -0.25 for tag in tags[index] & missing)

    # A sentence's gain only falls, so one whose gain still holds at the top is the best.
    queue = sorted((-gain(index), place, index) for place, index in enumerate(tags))
    while missing:
        queued_priority, place, index = heapq.heappop(queue)
        priority = -gain(index)
        if priority == queued_priority:
            cover.append(index)
            missing -= tags[index]
        elif priority < 0:
            heapq.heappush(queue, (priority, place, index))
    return _without_spares(cover, tags)

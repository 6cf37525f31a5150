"""What kind of mistake each wrong entity is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from demoner.evaluation.scores import Entities, typed_spans
from demoner.text.sentence import Entity

KINDS = ("missed", "spurious", "wrong type", "wrong boundary")


@dataclass(frozen=True)
class Mistake:
    kind: str
    gold: tuple[Entity, ...]
    predicted: tuple[Entity, ...]


def mistakes(gold: Sequence[Entity], predicted: Sequence[Entity]) -> list[Mistake]:
    """One record's mistakes, in the order of its text. Each wrong entity is in exactly one."""
    found = []
    missed, spurious = [], []
    for true, guess in _paired_by_offsets(gold, predicted):
        if true and guess:
            if true.label != guess.label:
                found.append(Mistake("wrong type", (true,), (guess,)))
        elif true:
            missed.append(true)
        elif guess:
            spurious.append(guess)
    found += _grouped_by_overlap(missed, spurious)
    return sorted(found, key=_start_of)


def confusion(gold: Entities, predicted: Entities) -> Counter[tuple[str | None, str | None]]:
    """Counts of (gold type, predicted type) by exact span; None where a side lacks the span."""
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for gold_row, predicted_row in zip(gold, predicted, strict=True):
        for true, guess in _paired_by_offsets(gold_row, predicted_row):
            counts[true.label if true else None, guess.label if guess else None] += 1
    return counts


def _start_of(mistake: Mistake) -> int:
    return min(entity.start for entity in mistake.gold + mistake.predicted)


def _paired_by_offsets(
    gold: Sequence[Entity], predicted: Sequence[Entity]
) -> Iterator[tuple[Entity | None, Entity | None]]:
    """Each entity with the other side's at the same offsets, of the same type if there is one."""
    right = typed_spans(gold) & typed_spans(predicted)
    gold_at, predicted_at = _by_offsets(gold), _by_offsets(predicted)
    for start, end in sorted(gold_at.keys() | predicted_at.keys()):
        sides = []
        for by_type in (gold_at.get((start, end), {}), predicted_at.get((start, end), {})):
            right_first = sorted(((start, end, label) not in right, label) for label in by_type)
            sides.append([by_type[label] for _, label in right_first])
        yield from zip_longest(sides[0], sides[1])


def _by_offsets(entities: Sequence[Entity]) -> dict[tuple[int, int], dict[str, Entity]]:
    found: dict[tuple[int, int], dict[str, Entity]] = {}
    for entity in entities:
        found.setdefault((entity.start, entity.end), {})[entity.label] = entity
    return found


def _grouped_by_overlap(missed: list[Entity], spurious: list[Entity]) -> Iterator[Mistake]:
    """Missed and spurious entities that overlap make one wrong boundary."""
    groups: list[list[Entity]] = []
    group_end = 0
    for entity in sorted(missed + spurious, key=lambda entity: entity.start):
        if entity.start >= group_end:
            groups.append([])
        groups[-1].append(entity)
        group_end = max(group_end, entity.end)

    is_gold = set(missed)
    for group in groups:
        gold = tuple(entity for entity in group if entity in is_gold)
        predicted = tuple(entity for entity in group if entity not in is_gold)
        if gold and predicted:
            yield Mistake("wrong boundary", gold, predicted)
        else:
            yield from (Mistake("missed", (entity,), ()) for entity in gold)
            yield from (Mistake("spurious", (), (entity,)) for entity in predicted)

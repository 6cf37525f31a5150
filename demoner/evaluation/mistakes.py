"""What kind of mistake each wrong entity is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demoner.evaluation.scores import Entities
from demoner.text.sentence import Entity

KINDS = ("missed", "spurious", "wrong type", "wrong boundary")


@dataclass(frozen=True)
class Mistake:
    kind: str
    gold: tuple[Entity, ...]
    predicted: tuple[Entity, ...]


def _groups(
    gold: Sequence[Entity], predicted: Sequence[Entity]
) -> Iterator[tuple[list[Entity], list[Entity]]]:
    """The gold and predicted entities of each stretch of text in which they overlap."""
    both = [(entity, side) for side, found in enumerate((gold, predicted)) for entity in found]
    group: tuple[list[Entity], list[Entity]] = ([], [])
    end = 0
    for entity, side in sorted(both, key=lambda pair: pair[0].start):
        if entity.start >= end and any(group):
            yield group
            group = ([], [])
        group[side].append(entity)
        end = max(end, entity.end)
    if any(group):
        yield group


def mistakes(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Iterator[Mistake]:
    for true, found in _groups(gold, predicted):
        if not (true and found):
            kind = "missed" if true else "spurious"
        elif [(e.start, e.end) for e in true] != [(e.start, e.end) for e in found]:
            kind = "wrong boundary"
        elif true[0].label != found[0].label:
            kind = "wrong type"
        else:
            continue
        yield Mistake(kind, tuple(true), tuple(found))


def confusion(gold: Entities, predicted: Entities) -> Counter[tuple[str | None, str | None]]:
    """Counts of (gold type, predicted type) by exact span; None where a side lacks the span."""
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for pair in zip(gold, predicted, strict=True):
        true, found = ({(e.start, e.end): e.label for e in side} for side in pair)
        counts.update((true.get(span), found.get(span)) for span in true | found)
    return counts

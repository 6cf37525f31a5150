"""The mentions of each type, and the most frequent ones."""

from collections.abc import Sequence

from demoner.demonstrations.record import Demonstration, Demonstrations
from demoner.text.sentence import Sentence


def occurrences(pool: Sequence[Sentence]) -> dict[str, list[Demonstration]]:
    """Every mention of each type, in the order seen."""
    found: dict[str, list[Demonstration]] = {}
    for sentence in pool:
        for span in sentence.spans:
            found.setdefault(span.label, []).append(Demonstration(sentence, [span]))
    return found


def top_mentions(pool: Sequence[Sentence], k: int) -> list[list[Demonstration]]:
    """For each type, its `k` most frequent mentions. Ties go to the first seen."""
    ranked = []
    for demos in occurrences(pool).values():
        by_mention: dict[tuple[str, ...], list[Demonstration]] = {}
        for demo in demos:
            by_mention.setdefault(demo.sentence.mention(demo.spans[0]), []).append(demo)
        most_frequent = sorted(by_mention.values(), key=len, reverse=True)[:k]
        ranked.append([uses[0] for uses in most_frequent])
    return ranked


def popular(pool: Sequence[Sentence]) -> Demonstrations:
    return tuple(best for (best,) in top_mentions(pool, 1))

"""Entity-oriented strategies: one mention for each type."""

import random
from collections.abc import Sequence

from demoner.corpus.sentence import Sentence
from demoner.demonstrations.record import Demonstration, Strategy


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
        ranked.append([same[0] for same in sorted(by_mention.values(), key=len, reverse=True)[:k]])
    return ranked


def popular(pool: Sequence[Sentence]) -> tuple[Demonstration, ...]:
    return tuple(best for (best,) in top_mentions(pool, 1))


def random_mentions(pool: Sequence[Sentence], seed: int) -> Strategy:
    """A new draw for each input, seeded by its words so that prediction repeats."""
    by_type = occurrences(pool)

    def draw(sentence: Sentence) -> tuple[Demonstration, ...]:
        generator = random.Random(f"{seed} {' '.join(sentence.words)}".encode(errors="replace"))
        # Only `random()` is promised to repeat across Python versions.
        return tuple(demos[int(generator.random() * len(demos))] for demos in by_type.values())

    return lambda sentences: [draw(sentence) for sentence in sentences]

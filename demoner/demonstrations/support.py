"""Greedy k-shot support sets: Algorithm 2 of the LSP paper."""

import random
from collections import Counter
from collections.abc import Sequence

from demoner.errors import DemonerError
from demoner.runtime.reporting import plural
from demoner.text.labels import every_label
from demoner.text.sentence import Sentence

_SPARSE_SHARE = 0.3
_SENTENCES_A_TYPE = 100
_DENSE_ATTEMPTS = 200


def check_shots(pool: Sequence[Sentence], shots: int) -> None:
    counts = Counter(every_label(pool))
    if not counts:
        raise DemonerError("there are no entities to draw a support set from")
    too_few = {label: count for label, count in counts.items() if count < shots}
    if too_few:
        short = [f"{label} has {plural(count, 'mention')}" for label, count in too_few.items()]
        raise DemonerError(
            f"{shots} shots need that many mentions of each type, but {', '.join(short[:5])}; "
            f"lower --shots to {min(counts.values())}, or add data"
        )


def support_set(pool: Sequence[Sentence], shots: int, seed: int) -> list[Sentence]:
    """Sentences with at least `shots` mentions of each type, none of which can be spared."""
    check_shots(pool, shots)
    return _greedy(pool, shots, random.Random(f"{seed} support"), dense_first=False)


def dense_support_set(pool: Sequence[Sentence], shots: int, seed: int) -> list[Sentence]:
    """A support set in which at most 30% of the sentences have under two entities (section B.3)."""
    check_shots(pool, shots)
    generator = random.Random(f"{seed} support")
    for _ in range(_DENSE_ATTEMPTS):
        chosen = _greedy(pool, shots, generator, dense_first=True)
        sparse = [sentence for sentence in chosen if len(sentence.spans) < 2]
        if len(sparse) <= _SPARSE_SHARE * len(chosen):
            return chosen
    raise DemonerError(
        "label_accuracy needs a support set in which 70% of the sentences have two or more "
        "entities, and none was found in this data"
    )


def _greedy(
    pool: Sequence[Sentence], shots: int, generator: random.Random, *, dense_first: bool
) -> list[Sentence]:
    """Add sentences until each type has enough, and then take out those that are not needed."""
    holders: dict[str, list[int]] = {}
    for index, sentence in enumerate(pool):
        for label in dict.fromkeys(every_label([sentence])):
            holders.setdefault(label, []).append(index)
    chosen: list[int] = []
    counts: Counter[str] = Counter()
    for label, indices in holders.items():
        unused = [index for index in indices if index not in chosen]
        generator.shuffle(unused)
        if dense_first:  # Sentences are taken from the end.
            unused.sort(key=lambda index: len(pool[index].spans) >= 2)
        while counts[label] < shots:
            chosen.append(unused.pop())
            counts.update(every_label([pool[chosen[-1]]]))
    for index in list(chosen):
        own = Counter(every_label([pool[index]]))
        if all(counts[label] - times >= shots for label, times in own.items()):
            chosen.remove(index)
            counts.subtract(own)
    return [pool[index] for index in chosen]


def enough_of_each_type(sentences: Sequence[Sentence]) -> list[int]:
    """The indices of the first 100 sentences, and of the first 100 that hold each type."""
    holders: dict[str, list[int]] = {}
    for index, sentence in enumerate(sentences):
        for label in {span.label for span in sentence.spans}:
            holders.setdefault(label, []).append(index)
    chosen = set(range(len(sentences))[:_SENTENCES_A_TYPE])
    for indices in holders.values():
        chosen.update(indices[:_SENTENCES_A_TYPE])
    return sorted(chosen)

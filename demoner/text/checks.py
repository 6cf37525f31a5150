"""Faults in labelled data that cost accuracy or flatter a score."""

from collections.abc import Iterable, Sequence

from demoner.text.sentence import Sentence


def also_in(
    sentences: Iterable[Sentence], training: Iterable[Sentence]
) -> list[tuple[Sentence, Sentence]]:
    """Each sentence that training holds too, with its copy there."""
    known: dict[str, Sentence] = {}
    for sentence in training:
        known.setdefault(sentence.key, sentence)
    return [(item, known[item.key]) for item in sentences if item.key in known]


def labelled_two_ways(sentences: Sequence[Sentence]) -> dict[str, dict[str, list[Sentence]]]:
    """For each mention that has several types, the sentences in which it has each."""
    uses: dict[str, dict[str, list[Sentence]]] = {}
    for sentence in sentences:
        for entity in sentence.entities:
            uses.setdefault(entity.text, {}).setdefault(entity.label, []).append(sentence)
    return {mention: types for mention, types in uses.items() if len(types) > 1}

"""Laying a predictions file over the gold file."""

from collections.abc import Sequence

from demoner.corpus.sentence import Entity, Sentence
from demoner.errors import DemonerError


def _visible(text: str) -> list[int]:
    return [index for index, character in enumerate(text) if not character.isspace()]


def matched_entities(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], name: str
) -> list[list[Entity]]:
    """The predicted entities, with offsets into the gold texts, which may be spaced otherwise."""
    if len(gold) != len(predicted):
        raise DemonerError(
            f"{name} has {len(predicted):,} records but the test data has {len(gold):,}; "
            "they must hold the same sentences in the same order"
        )
    return [_moved(found, true) for true, found in zip(gold, predicted, strict=True)]


def _moved(found: Sentence, true: Sentence) -> list[Entity]:
    if found.text == true.text:
        return found.entities
    if "".join(found.text.split()) != "".join(true.text.split()):
        raise DemonerError(f"{found.origin}: the text differs from that of {true.origin}")
    place = dict(zip(_visible(found.text), _visible(true.text), strict=True))
    moved = []
    for entity in found.entities:
        inside = [place[index] for index in range(entity.start, entity.end) if index in place]
        if not inside:
            raise DemonerError(f"{found.origin}: an entity holds only spaces")
        start, end = inside[0], inside[-1] + 1
        moved.append(Entity(start, end, true.text[start:end], entity.label))
    return moved

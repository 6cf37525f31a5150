"""Laying a predictions file over the gold file."""

from collections.abc import Sequence
from typing import Any

from demoner.corpus.readers import read_labelled
from demoner.corpus.sentence import Entity, Sentence, labels_of
from demoner.errors import DemonerError
from demoner.runtime.reporting import notice
from demoner.settings import each_source


def _visible(text: str) -> list[int]:
    return [index for index, character in enumerate(text) if not character.isspace()]


def read_predictions(source: Any, gold: Sequence[Sentence]) -> list[list[Entity]]:
    """The predicted entities, with offsets into the gold texts, which may be spaced otherwise."""
    predicted = read_labelled(source, role="predictions", known_labels=labels_of(gold))
    name = " and ".join(map(str, each_source(source)))
    if len(gold) != len(predicted):
        raise DemonerError(
            f"{name} has {len(predicted):,} records but the test data has {len(gold):,}; "
            "they must hold the same sentences in the same order"
        )
    entities = [_moved(found, true) for true, found in zip(gold, predicted, strict=True)]
    if entities == [sentence.entities for sentence in gold]:
        notice(f"warning: {name} agrees with every gold label; check that it holds the predictions")
    return entities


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

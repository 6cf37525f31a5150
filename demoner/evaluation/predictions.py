"""Laying a predictions file over the gold file."""

from collections.abc import Sequence
from typing import Any

from demoner.errors import DemonerError
from demoner.io.readers import read_labelled
from demoner.runtime.reporting import notice
from demoner.settings import ReadSettings, each_source
from demoner.text.sentence import Entity, Sentence, labels_of


def _visible(text: str) -> list[int]:
    return [index for index, character in enumerate(text) if not character.isspace()]


def read_predictions(
    source: Any, test: Sequence[Sentence], scored: list[int], reading: ReadSettings | None = None
) -> list[list[Entity]]:
    """The entities of the `scored` records, from a file of just those or of all of `test`.

    Their offsets are into the gold texts, which may be spaced otherwise.
    """
    predicted = read_labelled(source, reading, role="predictions", known_labels=labels_of(test))
    name, gold = " and ".join(map(str, each_source(source))), [test[index] for index in scored]
    if len(predicted) == len(test):
        predicted = [predicted[index] for index in scored]
    elif len(predicted) != len(gold):
        part = f", of which {len(gold):,} are scored" * (len(gold) < len(test))
        raise DemonerError(
            f"{name} has {len(predicted):,} records but the test data has {len(test):,}{part}; "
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

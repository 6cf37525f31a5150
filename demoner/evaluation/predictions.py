"""Matching a file of predictions to the gold file."""

from collections.abc import Sequence
from typing import Any

from demoner.errors import DemonerError
from demoner.evaluation.scores import gold_entities
from demoner.io.labelled import read_labelled
from demoner.runtime.reporting import notice
from demoner.settings import ReadSettings, each_source
from demoner.text.labels import label_key
from demoner.text.sentence import Entity, Sentence


def read_predictions(
    source: Any, test: Sequence[Sentence], scored: list[int], reading: ReadSettings
) -> list[list[Entity]]:
    """The entities of the `scored` records, from a file of just those or of all of `test`.

    Their offsets are into the gold texts, which may be spaced otherwise. `reading` is how the
    gold file was read.
    """
    own = _for_predictions(reading)
    known = sorted({entity.label for record in test for entity in record.all_entities})
    predicted = read_labelled(source, own, role="predictions", known_labels=known)
    name = " and ".join(map(str, each_source(source)))
    gold = [test[index] for index in scored]
    if len(predicted) == len(test):
        predicted = [predicted[index] for index in scored]
    elif len(predicted) != len(gold):
        expected = f"{len(test):,}"
        if len(gold) < len(test):
            expected += f", of which {len(gold):,} are scored"
        raise DemonerError(
            f"{name} has {len(predicted):,} records but the test data has {expected}; "
            "they must hold the same texts in the same order"
        )
    entities = [_in_gold_text(found, true) for true, found in zip(gold, predicted, strict=True)]
    if entities == gold_entities(gold):
        notice(f"warning: {name} agrees with every gold label; check that it holds the predictions")
    return entities


def _for_predictions(reading: ReadSettings) -> ReadSettings:
    """Types are renamed and flattened on both sides. The other settings describe one file."""
    label_map = dict(reading.label_map)
    # A tagger may already use the new names, and `*` must not take those for "the rest".
    renamed = set(map(label_key, label_map))
    label_map |= {new: new for new in label_map.values() if label_key(new) not in renamed}
    return ReadSettings(label_map=label_map, flat=reading.flat)


def _in_gold_text(predicted: Sentence, gold: Sentence) -> list[Entity]:
    if predicted.text == gold.text:
        return predicted.all_entities
    if "".join(predicted.text.split()) != "".join(gold.text.split()):
        raise DemonerError(f"{predicted.origin}: the text differs from that of {gold.origin}")
    gold_offset = dict(zip(_non_spaces(predicted.text), _non_spaces(gold.text), strict=True))
    moved = []
    for entity in predicted.all_entities:
        offsets = [gold_offset[at] for at in range(entity.start, entity.end) if at in gold_offset]
        if not offsets:
            raise DemonerError(f"{predicted.origin}: an entity holds only spaces")
        start, end = offsets[0], offsets[-1] + 1
        moved.append(Entity(start, end, gold.text[start:end], entity.label))
    return moved


def _non_spaces(text: str) -> list[int]:
    return [offset for offset, character in enumerate(text) if not character.isspace()]

"""Sentences as JSON Lines, CoNLL columns, CSV, and tasks for annotation tools."""

import csv
import io
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

from demoner.errors import DemonerError
from demoner.runtime.escaping import spreadsheet_cell
from demoner.text.documents import sentences_of
from demoner.text.schemes import Scheme, tags_from_spans
from demoner.text.sentence import Entity, Sentence

_BREAKS_COLUMNS = re.compile("[\t\r\n\x00]")


def as_record(sentence: Sentence, entities: Sequence[Entity] | None = None) -> dict[str, Any]:
    """Our own JSON shape, with the sentence's own entities or with predicted ones."""
    if entities is None:
        entities = sentence.all_entities
    record: dict[str, Any] = {"text": sentence.text, "entities": list(map(_as_object, entities))}
    if not sentence.raw:
        record["words"] = sentence.offsets
    return record | {key: value for key, value in sentence.extra.items() if key not in record}


def _as_object(entity: Entity) -> dict[str, Any]:
    fields = {"start": entity.start, "end": entity.end, "text": entity.text, "label": entity.label}
    return fields if entity.score is None else fields | {"score": entity.score}


def doccano_spans(text: str, entities: Sequence[Entity]) -> list[list[Any]]:
    """doccano's page counts UTF-16 units, of which an emoji takes two."""
    wide = [index for index, character in enumerate(text) if ord(character) > 0xFFFF]

    def in_units(position: int) -> int:
        return position + bisect_left(wide, position)

    return [[in_units(entity.start), in_units(entity.end), entity.label] for entity in entities]


def as_doccano(sentence: Sentence, entities: Sequence[Entity]) -> dict[str, Any]:
    label = doccano_spans(sentence.text, entities)
    others = {key: value for key, value in sentence.extra.items() if key != "entities"}
    return {**others, "text": sentence.text, "label": label}


def label_studio_results(entities: Sequence[Entity], from_name: str, to_name: str) -> list[Any]:
    return [
        {
            "from_name": from_name,
            "to_name": to_name,
            "type": "labels",
            "value": {"start": e.start, "end": e.end, "text": e.text, "labels": [e.label]},
            "score": e.score,
        }
        for e in entities
    ]


def as_label_studio(sentence: Sentence, entities: Sequence[Entity]) -> dict[str, Any]:
    """A task with predictions, for Label Studio's named-entity template."""
    result = label_studio_results(entities, "label", "text")
    return {
        "data": {**sentence.extra, "text": sentence.text},
        "predictions": [{"model_version": "demoner", "result": result}],
    }


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    for row in rows:
        writer.writerow(spreadsheet_cell(cell) for cell in row)
    return output.getvalue()


def as_conll(record: Sentence, scheme: Scheme = "iob2") -> str:
    """A word, a tab and a tag on each line, and a blank line after each sentence."""
    lines = []
    for _, sentence in sentences_of(record):
        tags = tags_from_spans(sentence.spans, len(sentence.words), scheme)
        for word, tag in zip(sentence.words, tags, strict=True):
            if _BREAKS_COLUMNS.search(word):
                raise DemonerError(f"{record.origin}: CoNLL columns cannot hold the word {word!r}")
            lines.append(f"{word}\t{tag}\n")
        lines.append("\n")
    return "".join(lines)

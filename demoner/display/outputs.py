"""The forms in which `predict` prints its results, piece by piece as they arrive."""

from collections.abc import Callable, Iterable, Iterator

from demoner.errors import DemonerError
from demoner.io.texts import BadRecord
from demoner.io.writers import as_csv, as_doccano, as_label_studio, as_record
from demoner.runtime.escaping import json_line
from demoner.text.sentence import Entity, Sentence

# A record, and the entities that were found in it.
Tagged = tuple[Sentence, list[Entity]]

_CSV_COLUMNS = ("record", "start", "end", "text", "label", "score")
_IDENTIFIERS = ("file", "id")


def _json_lines(results: Iterable[Tagged]) -> Iterator[str]:
    for record, entities in results:
        content = record.extra if isinstance(record, BadRecord) else as_record(record, entities)
        yield json_line(content) + "\n"


def _csv(results: Iterable[Tagged]) -> Iterator[str]:
    """A row for each entity.

    The header waits for the first entity, since a bad or blank record says nothing of the fields
    that the others have.
    """
    seen_fields: set[str] = set()
    identifiers: list[str] | None = None
    for number, (record, entities) in enumerate(results, 1):
        if identifiers is None:
            seen_fields.update(record.extra)
            if not entities:
                continue
            identifiers = _identifiers_among(seen_fields)
            yield as_csv([[*_CSV_COLUMNS, *identifiers]])
        own = [record.extra.get(name) for name in identifiers]
        yield as_csv(
            [number, entity.start, entity.end, entity.text, entity.label, entity.score, *own]
            for entity in entities
        )
    if identifiers is None:
        yield as_csv([[*_CSV_COLUMNS, *_identifiers_among(seen_fields)]])


def _identifiers_among(fields: set[str]) -> list[str]:
    return [name for name in _IDENTIFIERS if name in fields]


def _doccano(results: Iterable[Tagged]) -> Iterator[str]:
    for record, entities in _without_bad_records(results):
        yield json_line(as_doccano(record, entities)) + "\n"


def _label_studio(results: Iterable[Tagged]) -> Iterator[str]:
    yield "["
    separator = "\n"
    try:
        for record, entities in _without_bad_records(results):
            yield separator + json_line(as_label_studio(record, entities))
            separator = ",\n"
    except DemonerError:
        yield "\n]\n"  # What came before a bad record is still valid JSON.
        raise
    yield "\n]\n"


def _without_bad_records(results: Iterable[Tagged]) -> Iterator[Tagged]:
    """An annotation tool would not import an error in a task's place."""
    return ((record, found) for record, found in results if not isinstance(record, BadRecord))


# The first is the default.
FORMS: dict[str, Callable[[Iterable[Tagged]], Iterator[str]]] = {
    "jsonl": _json_lines,
    "csv": _csv,
    "doccano": _doccano,
    "label-studio": _label_studio,
}

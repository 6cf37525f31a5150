"""One record's text, or a `BadRecord` in its place."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from demoner.io.parsing.records import (
    Record,
    is_label_studio_task,
    is_list_of,
    named_fields,
    task_data,
)
from demoner.io.reading import Reading, RecordError
from demoner.text.sentence import Offsets, Sentence
from demoner.text.words import WordStyle

# A batch is read as it is consumed, so the records before a fault are not lost with it.
Batches = Iterator[Iterable[Sentence]]


class BadRecord(Sentence):
    """Keeps the place of a record that cannot be read.

    `extra` has its `error` and its `line`, and its `id` or `file` where that is known.
    """

    @classmethod
    def of(cls, error: RecordError, **known: Any) -> "BadRecord":
        return cls("", (), extra={"error": str(error), "line": error.line, **known})


def text_to_tag(
    text: str,
    place: str,
    reading: Reading,
    words: Sequence[Offsets] | None = None,
    extra: Mapping[str, Any] | None = None,
) -> Sentence:
    """A text that comes without `words` is raw, and is split into words here."""
    try:
        reading.check_size(place, len(text))
    except RecordError as error:
        return BadRecord.of(error)
    offsets = WordStyle().split(text) if words is None else words
    origin = reading.at(place)
    return Sentence(text, tuple(offsets), raw=words is None, origin=origin, extra=extra or {})


def texts_of(records: Iterable[tuple[str, Any]], reading: Reading) -> Iterator[Sentence]:
    """`records` are places and values: texts, lists of words, or records of any shape."""
    for place, value in records:
        try:
            yield _text_of(value, place, reading)
        except RecordError as error:
            if isinstance(value, Mapping) and "id" in value:
                yield BadRecord.of(error, id=value["id"])
            else:
                yield BadRecord.of(error)


def _text_of(value: Any, place: str, reading: Reading) -> Sentence:
    if isinstance(value, Sentence):
        return value
    if isinstance(value, str):
        return text_to_tag(value, place, reading)
    values = {"tokens": value} if is_list_of(value, str) else named_fields(value, place, reading)
    if is_label_studio_task(values):
        values = task_data(values, reading)
    record = Record(values, place, reading)
    found = record.take_words(record.take_text())
    if found is None:
        raise record.no_text("--columns NAME")
    text, words = found
    return text_to_tag(text, place, reading, words, extra=record.values)

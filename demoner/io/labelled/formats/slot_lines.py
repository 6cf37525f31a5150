"""A sentence on each line, with `[type : mention]` markup or with no entities at all."""

from collections.abc import Iterator

from demoner.io.files import InputFile, filled_lines
from demoner.io.labelled.annotated import annotated_sentence
from demoner.io.labelled.drafts import Draft
from demoner.io.labelled.markup import has_slots, slot_draft
from demoner.io.reading import Reading
from demoner.text.sentence import Sentence

_LEAST_MARKED_SHARE = 0.2


def recognises(file: InputFile, reading: Reading) -> bool:
    lines = [line for _, line in filled_lines(file.opening)]
    marked = [line for line in lines if has_slots(line) and not line.startswith("#")]
    return bool(marked) and len(marked) >= _LEAST_MARKED_SHARE * len(lines)


def read(file: InputFile, reading: Reading) -> Iterator[Sentence]:
    for place, line in filled_lines(file.text()):
        yield annotated_sentence(slot_draft(line, place), reading)


def read_unmarked(file: InputFile, reading: Reading) -> Iterator[Sentence]:
    for place, line in filled_lines(file.text()):
        yield annotated_sentence(Draft(line, place), reading)

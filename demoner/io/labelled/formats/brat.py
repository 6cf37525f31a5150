"""brat's standoff format: a text file, and its spans in an .ann file beside it."""

import re
from collections.abc import Iterator
from pathlib import Path

from demoner.io.files import InputFile, filled_lines, read_text
from demoner.io.folders import files_in
from demoner.io.labelled.annotated import annotated_sentence
from demoner.io.labelled.drafts import Annotation, Draft
from demoner.io.reading import Reading, quoted
from demoner.text.sentence import Sentence

_PIECE = "[0-9]{1,9} [0-9]{1,9}"
_SPAN_LINE = re.compile(
    rf"T[0-9]+\t(?P<type>\S.*?) (?P<pieces>{_PIECE}(?:;{_PIECE})*)(?:\t(?P<mention>.*))?$",
    re.MULTILINE,
)
# Relations, events, attributes, links to a knowledge base, notes and equivalences.
_OTHER_LINES = "REAMN#*"


def recognises(file: InputFile, reading: Reading) -> bool:
    if file.path.suffix == ".txt" and file.path.with_suffix(".ann").is_file():
        return True
    return _SPAN_LINE.match(file.opening) is not None


def read(file: InputFile, reading: Reading) -> list[Sentence]:
    return [annotated_sentence(_document(file.path, reading), reading)]


def read_brat_folder(folder: Path, reading: Reading) -> list[Sentence]:
    documents = []
    for path in files_in(folder, [".ann"], "brat's .ann files", reading):
        draft = _document(path, reading)
        draft.extra["file"] = path.relative_to(folder).as_posix()
        documents.append(annotated_sentence(draft, reading))
    return documents


def brat_files(path: Path, reading: Reading) -> tuple[Path, Path]:
    """A document's text file and its file of spans, from the path of either."""
    text_file = path.with_suffix(".txt")
    span_file = path.with_suffix(".ann") if path == text_file else path
    for needed in (text_file, span_file):
        if not needed.is_file():
            raise reading.error("", f"brat needs {needed.name} beside {path.name}")
    return text_file, span_file


def _document(path: Path, reading: Reading) -> Draft:
    text_file, span_file = brat_files(path, reading)
    # Messages name the file of spans, unless they already start with its name.
    file_place = "" if reading.name == str(span_file) else span_file.name
    draft = Draft(read_text(text_file, reading), file_place)
    for place, line in filled_lines(read_text(span_file, reading)):
        if line[0] not in _OTHER_LINES:
            full_place = f"{file_place}, {place}" if file_place else place
            draft.annotations += _annotations(line, full_place, reading)
    return draft


def _annotations(line: str, place: str, reading: Reading) -> Iterator[Annotation]:
    match = _SPAN_LINE.match(line.strip(" "))
    if match is None:
        raise reading.error(place, f"{quoted(line)} is not a span like 'T1<tab>PER 0 3<tab>Ada'")
    pieces = match["pieces"].split(";")
    mention = match["mention"]
    if len(pieces) > 1:
        reading.count("discontinuous entities kept as their pieces", place)
        mention = None
    for piece in pieces:
        start, end = piece.split()
        yield Annotation(int(start), int(end), match["type"], mention, place)

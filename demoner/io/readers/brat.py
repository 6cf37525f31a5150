"""brat's standoff format: a text file, and its spans in an .ann file beside it."""

import re
from pathlib import Path

from demoner.io.readers.context import Reading, quoted
from demoner.io.readers.encoding import decode, split_lines
from demoner.io.readers.offsets import Marked, marked_sentence
from demoner.text.sentence import Sentence

_OFFSETS = "[0-9]{1,9} [0-9]{1,9}"
SPAN_LINE = re.compile(rf"T[0-9]+\t(\S.*?) ({_OFFSETS}(?:;{_OFFSETS})*)(?:\t(.*))?$", re.MULTILINE)


def is_brat(head: str, _: Reading) -> bool:
    return SPAN_LINE.match(head) is not None


def read_brat(path: Path, reading: Reading) -> Sentence:
    """One document, from the path of either of its files."""
    text_file = path.with_suffix(".txt")
    span_file = path.with_suffix(".ann") if path == text_file else path
    for needed in (text_file, span_file):
        if not needed.is_file():
            raise reading.error("", f"brat needs {needed.name} beside {path.name}")
    text, lines = ("".join(decode(iter([f.read_bytes()]), reading)) for f in (text_file, span_file))
    prefix = "" if reading.name == str(span_file) else f"{span_file.name}, "
    spans = []
    for number, line in enumerate(split_lines(lines) if reading.labelled else (), 1):
        place = f"{prefix}line {number}"
        if not line.strip() or line[0] in "REAMN#*":
            continue
        if not (match := SPAN_LINE.match(line.strip(" "))):
            raise reading.error(
                place, f"{quoted(line)} is not a span like 'T1<tab>PER 0 3<tab>Ada'"
            )
        pieces = [piece.split() for piece in match[2].split(";")]
        if len(pieces) > 1:
            reading.count("discontinuous entities kept as their pieces", place)
        mention = match[3] if len(pieces) == 1 else None
        spans += [Marked(int(start), int(end), match[1], mention, place) for start, end in pieces]
    return marked_sentence(text, spans, prefix.removesuffix(", "), reading)

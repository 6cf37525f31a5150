"""Recognising what a path holds, and handing it to its reader."""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from demoner.errors import unknown_name
from demoner.io.doc_bins import doc_bin_records
from demoner.io.readers import arrow, word_files
from demoner.io.readers.brat import read_brat
from demoner.io.readers.context import NoLabelsError, Reading
from demoner.io.readers.encoding import decode
from demoner.io.readers.formats import FORMATS
from demoner.io.readers.offsets import marked_sentence
from demoner.io.readers.records import read_records
from demoner.runtime.reporting import notice, plural
from demoner.text.sentence import Sentence

_CHUNK_BYTES = 1 << 16
_MOST_NAMED = 10

# A batch is read as it is consumed, so the records before a bad one are not lost with it.
Batches = Iterator[Iterable[Sentence]]


def in_memory(records: Any, reading: Reading) -> Iterator[Sentence]:
    if not hasattr(records, "iloc") and hasattr(getattr(records, "features", None), "to_dict"):
        arrow.take_label_names(records.features.to_dict(), reading)
    if hasattr(records, "columns") and hasattr(records, "iloc"):  # A pandas DataFrame.
        records = json.loads(records.to_json(orient="records", date_format="iso"))
    return read_records(((f"record {n}", item) for n, item in enumerate(records, 1)), reading)


def read_path(name: str, reading: Reading) -> Batches:
    """Plain text and JSON Lines come a little at a time if only their text is wanted."""
    path, wanted = Path(name), reading.settings.format
    if wanted and wanted not in FORMATS:
        raise unknown_name("format", wanted, FORMATS)
    if path.is_dir():
        yield from _folder(path, reading)
    elif not path.exists() and (wanted == "dataset" or arrow.is_hub_name(name)):
        yield in_memory(arrow.hub_dataset(name, reading.role, reading), reading)
    elif wanted == "spacy" or (not wanted and path.suffix == ".spacy"):
        reading.shapes["a spaCy DocBin"] = None
        yield in_memory(doc_bin_records(path.read_bytes(), name), reading)
    elif wanted == "words" or (not wanted and word_files.is_pair(path, reading)):
        reading.shapes[FORMATS["words"].title] = None
        yield word_files.read(path, reading)
    elif wanted == "brat" or (not wanted and path.is_file() and _is_brat(path, reading)):
        reading.shapes["brat"] = None
        yield [read_brat(path, reading)]
    else:
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        with nullcontext(sys.stdin.buffer) if name == "-" else opener(path, "rb") as file:
            # Labelled data is read at once, so that all of it decides the encoding.
            size = -1 if reading.labelled else _CHUNK_BYTES
            read = getattr(file, "read" if reading.labelled else "read1")
            yield from _file(iter(lambda: read(size), b""), reading)


def whole_text(reading: Reading) -> str:
    try:
        return "".join(decode(iter([Path(reading.name).read_bytes()]), reading))
    except OSError as error:
        raise reading.error("", str(error.strerror).lower()) from None


def _is_brat(path: Path, reading: Reading) -> bool:
    has_spans = path.suffix == ".txt" and reading.labelled and path.with_suffix(".ann").is_file()
    return path.suffix == ".ann" or has_spans


def _folder(path: Path, reading: Reading) -> Batches:
    if arrow.is_dataset_folder(path):
        yield in_memory(arrow.folder_rows(path, reading.role, reading), reading)
        return
    files = sorted(file for file in path.rglob("*") if not file.is_dir())
    suffix = ".ann" if reading.labelled else ".txt"
    wanted = [f for f in files if f.suffix.lower() == suffix and not f.name.startswith(".")]
    if not wanted:
        kind = "brat's .ann files" if reading.labelled else ".txt files"
        cause = f"this is a folder, with neither {kind} nor a saved data set"
        raise reading.error("", cause, NoLabelsError)
    read = {*wanted, *(file.with_suffix(".txt") for file in wanted)}
    if others := [file.relative_to(path).as_posix() for file in files if file not in read]:
        kind = "brat's .ann files and their texts" if reading.labelled else ".txt files"
        names = ", ".join(others[:_MOST_NAMED]) + ", ..." * (len(others) > _MOST_NAMED)
        notice(f"{path}: only {kind} are read; skipped {plural(len(others), 'file')}: {names}")
    for file in wanted:
        document = reading.attempt("", read_brat if reading.labelled else _text_file, file, reading)
        yield [
            replace(document, extra={**document.extra, "file": file.relative_to(path).as_posix()})
        ]


def _text_file(file: Path, folder: Reading) -> Sentence:
    reading = Reading(str(file), folder.settings)
    document = marked_sentence(whole_text(reading), [], "", reading)
    reading.report()
    return document


def _file(chunks: Iterator[bytes], reading: Reading) -> Batches:
    head = next(chunks, b"")
    if reading.settings.format == "parquet" or head.startswith(b"PAR1\x15"):
        reading.shapes["Parquet"] = None
        yield in_memory(arrow.parquet_rows(b"".join([head, *chunks]), reading), reading)
        return
    blocks = _whole_lines(decode(chain([head], chunks), reading), reading)
    first = ""
    for block in blocks:
        first += block
        if first.strip():
            break
    if reading.labelled:
        first += "".join(blocks)
    found = FORMATS.get(reading.settings.format or "") or next(
        kind for kind in FORMATS.values() if kind.recognises(first, reading)
    )
    reading.shapes[found.title] = None
    if found.read is None:
        raise reading.error("", "a data set is a folder or a name on the Hub, not a file")
    for block in chain([first], blocks) if found.streams else [first + "".join(blocks)]:
        yield found.read(block, reading)
        reading.first_line += block.count("\n")


def _whole_lines(pieces: Iterator[str], reading: Reading) -> Iterator[str]:
    """The text in blocks that end where lines do."""
    waiting: list[str] = []
    line, size = 1, 0
    for piece in pieces:
        done, newline, rest = piece.rpartition("\n")
        if newline:
            yield "".join([*waiting, done, newline])
            waiting, size = [], 0
            line += piece.count("\n")
        waiting.append(rest)
        size += len(rest)
        # One line may hold a whole JSON list of records, and one to be skipped must be read past.
        if not (waiting[0].startswith("[") or reading.skip_bad):
            reading.check_size(f"line {line}", size)
    if size:
        yield "".join(waiting)

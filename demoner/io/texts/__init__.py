"""Reading the text to be tagged: any supported file, folder, Hub name or list of records."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from demoner.io.files import UNDECODED, InputFile, open_file
from demoner.io.format_choice import choose_format
from demoner.io.parsing.data_sets import data_set_records, in_memory, is_data_set
from demoner.io.reading import Reading, RecordError, is_path
from demoner.io.texts.formats import TEXT_FORMATS
from demoner.io.texts.prose import read_folder
from demoner.io.texts.records import BadRecord, Batches, texts_of
from demoner.io.texts.shared_flags import settings_that_fit
from demoner.settings import ReadSettings
from demoner.text.sentence import Sentence

__all__ = ["BadRecord", "read_inputs"]


def read_inputs(
    source: Any,
    settings: ReadSettings | None = None,
    *,
    skip_bad: bool = False,
    shared_settings: bool = False,
) -> Iterator[list[Sentence]]:
    """Texts to tag, one for each record, in batches as they arrive. Labels are not read.

    A bad record raises its error after all those before it or, with `skip_bad`, is a `BadRecord`.
    `shared_settings` also describe other files, so their format holds only where it fits.
    """
    reading = Reading.of(source, settings)
    for batch in _read_source(source, reading, skip_bad, shared_settings):
        records: list[Sentence] = []
        try:
            for record in batch:
                if isinstance(record, BadRecord):
                    _skip_or_raise(record, skip_bad, reading)
                records.append(record)
        except RecordError:
            if records:
                yield records
            raise
        yield records
    reading.report()


def _skip_or_raise(record: BadRecord, skip_bad: bool, reading: Reading) -> None:
    line = record.extra["line"]
    if not skip_bad:
        error = RecordError(record.extra["error"])
        error.line = line
        raise error
    reading.count("bad records skipped", f"line {line}" if line else "")


def _read_source(source: Any, reading: Reading, skip_bad: bool, shared_settings: bool) -> Batches:
    if not is_path(source):
        yield texts_of(in_memory(source, reading), reading)
        return
    name = os.fspath(source)
    if is_data_set(name, reading):
        yield texts_of(data_set_records(name, reading), reading)
    elif Path(name).is_dir():
        yield from read_folder(Path(name), reading)
    else:
        with open_file(name, reading, streamed=True, skip_bad=skip_bad) as file:
            if shared_settings:
                reading.settings = settings_that_fit(file, reading)
            chosen = choose_format(TEXT_FORMATS, "text", file, reading)
            for batch in chosen.read(file, reading):
                yield _with_decoding_faults(batch, file, reading)


def _with_decoding_faults(
    batch: Iterable[Sentence], file: InputFile, reading: Reading
) -> Iterator[Sentence]:
    """A record that holds bytes which could not be decoded becomes a bad one."""
    for record in batch:
        if file.has_undecoded and ascii(UNDECODED)[1:-1] in ascii([record.text, record.extra]):
            record = BadRecord.of(reading.error(reading.place_of(record), file.decoding_fault))
        yield record

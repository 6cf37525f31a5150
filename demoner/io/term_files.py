"""Reading a term list: a table of terms and types, spaCy's patterns, or pairs in memory."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from demoner.errors import unknown_name
from demoner.io import fields
from demoner.io.files import open_file
from demoner.io.parsing.data_sets import in_memory
from demoner.io.parsing.json_records import json_records, opens_as_json
from demoner.io.parsing.sheets import is_spreadsheet, sheet_cells
from demoner.io.parsing.tables import Row
from demoner.io.parsing.typed_rows import typed_rows
from demoner.io.reading import Reading, RecordError, is_path, quoted
from demoner.io.term_tables import TERM_NAMES, TYPE_NAMES, Entry, table_entries
from demoner.settings import ReadSettings, each_source
from demoner.text.labels import label_key, mapped
from demoner.text.schemes import OUTSIDE
from demoner.text.terms import TermList


def read_terms(data: Any, labels: Sequence[str], settings: ReadSettings) -> tuple[TermList, ...]:
    """`data` is a file, a list of files, a mapping from terms to types, or a list of pairs."""
    if data is None:
        return ()
    own_settings = ReadSettings(encoding=settings.encoding, label_map=settings.label_map)
    return tuple(_read(source, labels, own_settings) for source in each_source(data))


def _read(source: Any, labels: Sequence[str], settings: ReadSettings) -> TermList:
    if is_path(source):
        reading = Reading(os.fspath(source), settings)
        entries = _file_entries(reading, [OUTSIDE, *labels, *settings.label_map])
    else:
        reading = Reading("the terms", settings)
        items = list(source.items()) if isinstance(source, Mapping) else source
        entries = _record_entries(in_memory(items, reading), reading)

    by_type: dict[str, list[str]] = {}
    label_of: dict[str, str] = {}
    for entry in entries:
        place, term, name = entry
        if not all(isinstance(value, str) and value.strip() for value in (term, name)):
            raise reading.error(place, f"expected a term and its type, not {quoted([term, name])}")
        if name not in label_of:
            label_of[name] = _label(entry, labels, reading)
        by_type.setdefault(label_of[name], []).append(term.strip())
    reading.report()
    if not by_type:
        raise reading.error("", "there are no terms in it")
    return TermList(by_type)


def _label(entry: Entry, labels: Sequence[str], reading: Reading) -> str:
    """The model's own spelling of an entry's type."""
    by_key = {label_key(label): label for label in (OUTSIDE, *labels)}
    for name in (entry.type, mapped(entry.type, reading.settings.label_map)):
        if label_key(name) in by_key:
            return by_key[label_key(name)]
    cause = unknown_name("type", entry.type.strip(), [*labels, OUTSIDE])
    raise reading.error(entry.place, f"the term {quoted(entry.term)} has the {cause}")


def _file_entries(reading: Reading, types: Sequence[str]) -> Iterator[Entry]:
    keys = {label_key(name) for name in types}

    def is_type(cell: str) -> bool:
        return label_key(cell) in keys

    with open_file(reading.name, reading) as file:
        if is_spreadsheet(file):
            rows = [Row(line, cells) for line, cells in enumerate(sheet_cells(file, reading), 1)]
        elif opens_as_json(file.opening):
            return _record_entries(json_records(file.text(), reading), reading)
        else:
            rows = typed_rows(file.text(), is_type)
    return table_entries(rows, is_type, reading)


def _record_entries(records: Iterable[tuple[str, Any]], reading: Reading) -> Iterator[Entry]:
    for place, item in records:
        if isinstance(item, RecordError):
            raise item
        if isinstance(item, Mapping):
            term_fields = fields.matching(item, TERM_NAMES)
            type_fields = fields.matching(item, TYPE_NAMES)
            if not (term_fields or type_fields):  # It maps terms to their types.
                yield from (Entry(place, term, name) for term, name in item.items())
                continue
            item = [item[names[0]] if names else None for names in (term_fields, type_fields)]
        if not (isinstance(item, list | tuple) and len(item) == 2):
            raise reading.error(place, f"expected a term and its type, not {quoted(item)}")
        term, name = item
        if isinstance(term, list):
            raise reading.error(place, "token patterns are not supported; give a plain string")
        yield Entry(place, term, name)

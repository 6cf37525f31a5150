"""Reading a term list: a table of terms and types, or spaCy's patterns."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from demoner.errors import unknown_name
from demoner.io.readers import fields
from demoner.io.readers.context import Reading, quoted
from demoner.io.readers.csv_files import csv_rows
from demoner.io.readers.json_files import is_json, json_records
from demoner.io.readers.sources import whole_text
from demoner.settings import ReadSettings, each_source
from demoner.text.labels import label_key, mapped
from demoner.text.schemes import OUTSIDE
from demoner.text.terms import TermList

_TERM = ("term", "terms", "pattern", "name", "mention", "text", "phrase", "word", "entity")
_TYPE = ("type", "types", "label", "tag", "entity_type", "category", "class")
_TOP_ROWS = 50

# Where an entry stands, its term and its type.
Entry = tuple[str, Any, Any]


def read_terms(data: Any, labels: Sequence[str], settings: ReadSettings) -> tuple[TermList, ...]:
    """`data` is a file, a list of files, a mapping from terms to types, or a list of pairs."""
    own = ReadSettings(encoding=settings.encoding, label_map=settings.label_map)
    return () if data is None else tuple(_read(one, labels, own) for one in each_source(data))


def _read(source: Any, labels: Sequence[str], settings: ReadSettings) -> TermList:
    is_file = isinstance(source, str | os.PathLike)
    reading = Reading(os.fspath(source) if is_file else "the terms", settings)
    known = {label_key(label): label for label in (OUTSIDE, *labels)}
    if not is_file:
        items = source.items() if isinstance(source, Mapping) else source
        entries = _records(((f"record {n}", item) for n, item in enumerate(items, 1)), reading)
    elif is_json(text := whole_text(reading), reading):
        entries = _records(json_records(text, reading), reading)
    else:
        entries = _table(text, known, reading)
    by_name: dict[str, list[str]] = {}
    spelled: dict[str, str] = {}
    for place, term, name in entries:
        if not (isinstance(term, str) and isinstance(name, str) and term.strip() and name.strip()):
            raise reading.error(place, f"expected a term and its type, not {quoted([term, name])}")
        if name not in spelled:
            label = known.get(label_key(name)) or mapped(name, settings.label_map)
            if label_key(label) not in known:
                cause = unknown_name("type", name.strip(), [*labels, OUTSIDE])
                raise reading.error(place, f"the term {quoted(term)} has the {cause}")
            spelled[name] = known[label_key(label)]
        by_name.setdefault(spelled[name], []).append(term.strip())
    reading.report()
    if not by_name:
        raise reading.error("", "there are no terms in it")
    return TermList(by_name)


def _records(records: Iterable[tuple[str, Any]], reading: Reading) -> Iterator[Entry]:
    for place, item in records:
        if isinstance(item, Mapping):
            found = [fields.matching(item, names) for names in (_TERM, _TYPE)]
            if not any(found):
                yield from ((place, *pair) for pair in item.items())
                continue
            item = [item[names[0]] if names else None for names in found]
        if not (isinstance(item, list | tuple) and len(item) == 2):
            raise reading.error(place, f"expected a term and its type, not {quoted(item)}")
        if isinstance(item[0], list):
            raise reading.error(place, "token patterns are not supported; give a plain string")
        yield place, item[0], item[1]


def _table(text: str, known: Mapping[str, str], reading: Reading) -> Iterator[Entry]:
    top = text[:10_000].splitlines()[:_TOP_ROWS]
    delimiter = max("\t;,|", key=lambda mark: sum(mark in line for line in top))
    rows = (row for row in csv_rows(text, delimiter, reading) if row.cells)
    first = list(islice(rows, _TOP_ROWS))
    for index, row in enumerate(first):
        cells = [cell.strip() for cell in row.cells]
        terms, types = fields.matching(cells, _TERM), fields.matching(cells, _TYPE)
        is_entry = any(label_key(cell) in known for cell in cells)
        if terms and types and not is_entry:
            term, kind = cells.index(terms[0]), cells.index(types[0])
            if index:
                reading.count("rows above the header left out", first[0].place, index)
            first = first[index + 1 :]
            break
    else:
        uses = Counter(i for r in first for i, c in enumerate(r.cells) if label_key(c) in known)
        kind = max(uses, key=lambda column: (uses[column], column), default=1)
        term = 0 if kind else 1
    for row in chain(first, rows):
        cells = row.cells + [""] * (1 + max(term, kind) - len(row.cells))
        yield row.place, cells[term], cells[kind]

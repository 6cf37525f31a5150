"""CSV, with a word or a whole sentence on each row."""

import ast
import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from demoner.io.readers import fields
from demoner.io.readers.columns import TableRow, is_header, read_word_rows
from demoner.io.readers.context import MAX_RECORD_CHARACTERS, Reading, RecordError, quoted
from demoner.io.readers.encoding import split_lines
from demoner.io.readers.records import read_records
from demoner.io.readers.tags import is_tag
from demoner.text.sentence import Sentence

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 10
_STARTS = ("start", "start_offset", "start_char", "begin", "beginoffset")
_CSV_FILE = re.compile(r"(?i)\.(csv|xlsx?)(\.gz)?$")
_NAME = re.compile(r"[A-Za-z_]\w*")
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_FLAT_ITEM = re.compile(rf"{_STRING}|-?[0-9]+")


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _is_header(cells: Sequence[str], reading: Reading) -> bool:
    named = [fields.plain(name) for name in reading.settings.columns or ()]
    if named and not any(name.isdecimal() for name in named):
        return set(named) <= set(map(fields.plain, cells))
    has_text = bool(fields.matching(cells, (*fields.TEXT, *fields.WORDS)))
    are_names = all(len(cell.split()) <= 2 and not is_tag(cell.strip()) for cell in cells)
    return is_header(cells) or (has_text and are_names and not reading.labelled)


def csv_delimiter(text: str, reading: Reading) -> str | None:
    """The delimiter that makes a header of an early row or, failing that, columns of tags."""
    lines = [line for line in split_lines(text[:200_000])[:200] if line.strip()]
    is_named = reading.settings.format == "csv" or _CSV_FILE.search(reading.name)
    for line in lines[: _TITLE_ROWS if reading.labelled or is_named else 1]:
        for delimiter in _DELIMITERS:
            # Prose may open with "Content, however", but then its lines differ in their commas.
            header = _cells(line, delimiter)
            is_even = [len(_cells(other, delimiter)) for other in lines[1:2]] == [len(header)]
            is_sure = reading.labelled or is_named or is_header(header) or is_even
            is_bare = not reading.labelled and is_even and all(map(_NAME.fullmatch, header))
            if len(header) > 1 and (is_bare or is_sure and _is_header(header, reading)):
                return delimiter
    for delimiter in ",;|":
        rows = [_cells(line, delimiter) for line in lines if line.strip(delimiter)]
        tagged = [row for row in rows if len(row) > 1 and any(is_tag(c.strip()) for c in row[1:])]
        if tagged and 2 * (len(tagged) + sum(row[1:] == [""] for row in rows)) > len(rows):
            return delimiter
    if reading.settings.format == "csv" or (is_named and not reading.labelled):
        return max(_DELIMITERS, key="".join(lines[:1]).count)
    return None


def csv_rows(text: str, delimiter: str, reading: Reading) -> Iterator[TableRow]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    # In a tab file a lone quote is a word, unless the file quotes as spreadsheets do.
    is_bare = delimiter == "\t" and re.search(r'(?m)(?:^|\t)"(?:\t|\r?$)', text)
    top = text.partition("\n")[0]
    reader = csv.reader(
        io.StringIO(text.replace("\r\r\n", "\r\n").rstrip("\x1a"), newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL,
        skipinitialspace=top.count(f"{delimiter} ") == top.count(delimiter) > 0,
        strict=True,
    )
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cause = f"not valid CSV ({error}); check its quotes"
            if reading.labelled:
                raise reading.error(f"line {line}", cause) from None
            lost = f"; it runs to line {reader.line_num}" * (reader.line_num > line)
            yield TableRow(line, ["?"], fault=cause + lost)
        else:
            cells = cells if any(cell.strip(" \t") for cell in cells) else []
            if len(cells) == 1 and cells[0].startswith("```"):
                continue  # The table was copied from Markdown.
            yield TableRow(line, cells, bool(cells) and cells[0].startswith(("# ", "## ")))


def _parsed(cell: str, place: str, reading: Reading) -> Any:
    """A cell's list, as JSON, Python or NumPy prints it."""
    cell = cell.strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            if not _FLAT_ITEM.sub("", cell[1:-1]).strip():  # NumPy leaves out the commas.
                return [ast.literal_eval(item) for item in _FLAT_ITEM.findall(cell)]
            try:
                return json.loads(cell)
            except ValueError:
                return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise reading.error(place, f"{quoted(cell)} is not a list") from None


def _is_list(cell: str) -> bool:
    cell = cell.strip()
    return (
        cell.endswith("]") and re.match(r"""\[\s*(?:['"\[({\]]|-?\d+[\s,\]])""", cell) is not None
    )


def _holds_sentences(rows: Sequence[TableRow], header: Sequence[str], reading: Reading) -> bool:
    names = [fields.plain(name) for name in header]
    tags = [index for index, name in enumerate(names) if name in (*fields.TAGS, *fields.SPANS)]
    has_words = bool({"word", "token", "form"} & set(names))
    if not tags and not reading.labelled:
        return not has_words
    cells = [row.cells[i] for row in rows for i in tags or range(len(names)) if i < len(row.cells)]
    lists = [c for c in cells if _is_list(c) or "O" in re.split("[ ,]", c.strip())[1:]]
    return bool(lists) or not (reading.labelled or has_words or any(map(is_tag, cells)))


def _records(
    rows: Sequence[TableRow], header: list[str], reading: Reading
) -> Iterator[tuple[str, Any]]:
    """A row that cannot be read gives its error in the record's place."""
    texts, words = fields.matching(header, fields.TEXT), fields.matching(header, fields.WORDS)
    tag_names = fields.matching(header, fields.PREDICTED) * (reading.role == "predictions")
    tag_names += fields.matching(header, fields.TAGS)
    tag_names += [str(name) for name in (reading.settings.columns or [])[1:2] if name in header]
    counts = Counter(n for r in rows for n, c in zip(header, r.cells, strict=False) if _is_list(c))
    lists = {name for name in header if counts[name] > (len(rows) / 2 if name in texts else 0)}
    for row in rows:
        record: dict[str, Any] = dict(zip(header, chain(row.cells, repeat("")), strict=False))
        try:
            if row.fault or any(cell.strip() for cell in row.cells[len(header) :]):
                cause = f"{len(row.cells)} cells under {len(header)} column names; check its quotes"
                raise reading.error(row.place, row.fault or cause)
            record |= {
                n: _parsed(record[n], row.place, reading) for n in lists if record[n].strip()
            }
        except RecordError as error:
            yield row.place, error
            continue
        spelled = [name for name in tag_names if name not in lists and record[name].strip()]
        if reading.labelled and spelled and words and not lists:  # "Ada left ." and "B-PER O O"
            record[spelled[0]] = re.split(r"[\s,]+", record[spelled[0]].strip())
            record[words[0]] = record[words[0]].split()
        record.pop("", None)
        yield row.place, record


def _entity_rows(
    rows: Sequence[TableRow], header: list[str], text: str
) -> Iterable[tuple[str, Any]]:
    """A row for each entity, with its text repeated. A row with no offsets has no entity."""
    found: dict[str, tuple[str, Any]] = {}
    for row in rows:
        entity = dict(zip(header, chain(row.cells, repeat("")), strict=False))
        own = entity.pop(text)
        _, record = found.setdefault(own, (row.place, {"text": own, "entities": []}))
        if any(
            entity[name].strip() for name in fields.matching(header, (*_STARTS, "label", "type"))
        ):
            record["entities"].append(entity)
    return found.values()


def read_csv(text: str, reading: Reading) -> Iterator[Sentence]:
    rows = list(csv_rows(text, csv_delimiter(text, reading) or ",", reading))
    filled = [row for row in rows if row.cells]
    top = [row for row in filled[:_TITLE_ROWS] if _is_header(row.cells, reading)]
    if filled and not any(map(is_tag, filled[0].cells)):
        is_named = fields.matching(filled[0].cells, fields.TEXT)
        top += filled[:1] if is_named or not reading.labelled and len(filled[0].cells) > 1 else []
    header = [cell.strip() for cell in top[0].cells] if top else []
    if top:
        if above := filled.index(first := top[0]):
            reading.count("rows above the header left out", filled[0].place, above)
        for row in (row for row in filled[above + 1 :] if row.cells == first.cells):
            reading.count("repeated headers left out", row.place)
        rows = [row for row in rows if row.line > first.line and row.cells != first.cells]
        filled = [row for row in rows if row.cells]
    texts = fields.matching(header, fields.TEXT)
    has_offsets = reading.labelled and texts and fields.matching(header, _STARTS)
    if has_offsets and not any(is_tag(cell) for row in filled for cell in row.cells):
        return read_records(_entity_rows(filled, header, texts[-1]), reading)
    if header and _holds_sentences(filled, header, reading):
        return read_records(_records(filled, header, reading), reading)
    if not reading.labelled and all(len(row.cells) == 1 for row in filled) and not header:
        return read_records(((row.place, row.cells[0]) for row in filled), reading)
    trimmed = [row._replace(cells=[cell.strip(" ") for cell in row.cells]) for row in rows]
    return read_word_rows(trimmed, header, reading)

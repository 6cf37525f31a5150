"""CSV, with a word or a whole sentence on each row."""

import ast
import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from demoner.corpus.readers import fields
from demoner.corpus.readers.columns import TableRow, is_header, read_word_rows
from demoner.corpus.readers.context import MAX_RECORD_CHARACTERS, Reading, quoted
from demoner.corpus.readers.encoding import split_lines
from demoner.corpus.readers.records import read_record
from demoner.corpus.readers.tags import is_tag
from demoner.corpus.sentence import Sentence

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 10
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
    if is_header(cells):
        return True
    has_text = bool(fields.matching(cells, (*fields.TEXT, *fields.WORDS)))
    are_names = all(len(cell.split()) <= 2 and not is_tag(cell.strip()) for cell in cells)
    return has_text and len(cells) > 1 and are_names and not reading.labelled


def _is_even(lines: Sequence[str], delimiter: str) -> bool:
    """Whether the first rows are equally wide, as prose that opens with "Content, ..." is not."""
    try:
        rows = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 20))
    except csv.Error:
        return True  # A cell too long for the default limit; prose has no such cells.
    return len(rows) > 1 and len({len(row) for row in rows[:19]}) == 1


def csv_delimiter(text: str, reading: Reading) -> str | None:
    """The delimiter that makes a header of an early row or, failing that, columns of tags."""
    lines = [line for line in split_lines(text[:200_000])[:200] if line.strip()]
    for line in lines[: _TITLE_ROWS if reading.labelled else 1]:
        for delimiter in _DELIMITERS:
            header = _cells(line, delimiter)
            if _is_header(header, reading) and (
                reading.labelled or is_header(header) or _is_even(lines, delimiter)
            ):
                return delimiter
    for delimiter in ",;|":
        rows = [_cells(line, delimiter) for line in lines if line.strip(delimiter)]
        tagged = [row for row in rows if len(row) > 1 and any(is_tag(c.strip()) for c in row[1:])]
        if 2 * len(tagged) > len(rows):
            return delimiter
    if reading.settings.format == "csv":
        return max(_DELIMITERS, key="".join(lines).count)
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
            yield TableRow(line, cells if any(cell.strip(" \t") for cell in cells) else [])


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
    if not tags and not reading.labelled:
        return not {"word", "token", "form"} & set(names)
    cells = [row.cells[i] for row in rows for i in tags or range(len(names)) if i < len(row.cells)]
    lists = [c for c in cells if _is_list(c) or "O" in re.split("[ ,]", c.strip())[1:]]
    return bool(lists) or not (reading.labelled or any(is_tag(cell.strip()) for cell in cells))


def _records(rows: Sequence[TableRow], header: list[str], reading: Reading) -> Iterator[Sentence]:
    texts = fields.matching(header, fields.TEXT)
    tag_names = fields.matching(header, fields.PREDICTED) * (reading.role == "predictions")
    tag_names += fields.matching(header, fields.TAGS)
    tag_names += [str(name) for name in (reading.settings.columns or [])[1:2] if name in header]
    list_counts = Counter(
        n for r in rows for n, c in zip(header, r.cells, strict=False) if _is_list(c)
    )
    lists = {name for name in header if list_counts[name] > (len(rows) / 2 if name in texts else 0)}

    def read(row: TableRow) -> Sentence | None:
        if row.fault:
            raise reading.error(row.place, row.fault)
        if any(cell.strip() for cell in row.cells[len(header) :]):
            cause = f"{len(row.cells)} cells under {len(header)} column names; check its quotes"
            raise reading.error(row.place, cause)
        record: dict[str, Any] = dict(zip(header, [*row.cells, *[""] * len(header)], strict=False))
        for name in lists:
            if record[name].strip():
                record[name] = _parsed(record[name], row.place, reading)
        spelled = [name for name in tag_names if name not in lists and record[name].strip()]
        words = fields.matching(header, fields.WORDS)
        if reading.labelled and spelled and words and not lists:  # "Ada left ." and "B-PER O O"
            record[spelled[0]] = re.split(r"[\s,]+", record[spelled[0]].strip())
            record[words[0]] = record[words[0]].split()
        record.pop("", None)
        return read_record(record, row.place, reading)

    return filter(None, (reading.attempt(row.place, read, row) for row in rows))


def read_csv(text: str, reading: Reading) -> Iterator[Sentence]:
    rows = list(csv_rows(text, csv_delimiter(text, reading) or ",", reading))
    filled = [row for row in rows if row.cells]
    first = next((row for row in filled[:_TITLE_ROWS] if _is_header(row.cells, reading)), None)
    if first is None and filled and fields.matching(filled[0].cells, fields.TEXT):
        first = filled[0] if not any(map(is_tag, filled[0].cells)) else None
    header = [cell.strip() for cell in first.cells] if first else []
    if first:
        if above := filled.index(first):
            reading.count("rows above the header left out", filled[0].place, above)
        for row in (repeats := [r for r in filled[above + 1 :] if r.cells == first.cells]):
            reading.count("repeated headers left out", row.place)
        rows = [row for row in rows if row.line > first.line and row not in repeats]
        filled = [row for row in rows if row.cells]
    if header and _holds_sentences(filled, header, reading):
        return _records(filled, header, reading)
    trimmed = [row._replace(cells=[cell.strip(" ") for cell in row.cells]) for row in rows]
    return read_word_rows(trimmed, header, reading)

"""Texts from CSV and spreadsheets: a record for each row, so that results line up with them."""

import re
from collections.abc import Sequence

from demoner.io import fields
from demoner.io.files import InputFile
from demoner.io.parsing.csv_files import (
    MOST_TITLE_ROWS,
    csv_rows,
    evident_delimiter,
    holds_several_labels,
    label_cells,
    line_cells,
    row_records,
    sample_lines,
    table_under,
    trimmed,
    without_repeated_headers,
)
from demoner.io.parsing.layout import tag_columns
from demoner.io.parsing.tables import (
    Row,
    Table,
    chosen_names,
    has_chosen_names,
    names_words_and_labels,
)
from demoner.io.parsing.tags import is_tag
from demoner.io.reading import Reading
from demoner.io.texts.columns import words_of_table
from demoner.io.texts.records import Batches, texts_of

_COLUMN_NAME = re.compile(r"(?:[^\W\d][^\s.!?]*(?: [^\s.!?]+){0,2})?")


def recognises(file: InputFile, reading: Reading) -> bool:
    """A table that is not named .csv needs --columns, or a header in a .tsv or .psv file."""
    lines = sample_lines(file)
    if reading.columns:
        return has_table(file, reading)
    if file.suffix not in (".tsv", ".tab", ".psv") or not lines:
        return False
    return has_table(file, reading) or _is_header(lines[:1], reading)


def has_table(file: InputFile, reading: Reading) -> bool:
    """Whether the opening has a header over several columns, or delimited tags."""
    lines = sample_lines(file)
    if evident_delimiter(lines, _is_header, reading):
        return True
    for delimiter in ",;\t|":
        rows = [line_cells(line, delimiter) for line in lines[:2]]
        if len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1 and _may_be_names(rows[0]):
            return not any(is_tag(cell) for cell in rows[1])
    return False


def read(file: InputFile, reading: Reading) -> Batches:
    rows = csv_rows(file, _is_header, reading)
    table = table_under(_header(rows, reading), rows, reading)
    if _has_a_word_a_row(table):
        yield words_of_table(trimmed(without_repeated_headers(table, reading)), reading)
        return
    if not table.header:
        width = max((len(row.cells) for row in rows), default=0)
        names = [str(number) for number in range(1, width + 1)] if width > 1 else ["text"]
        table = Table(names, rows)
    yield texts_of(row_records(table, reading), reading)


def _is_header(cells: Sequence[str], reading: Reading) -> bool:
    if chosen_names(reading):
        return has_chosen_names(cells, reading)
    if names_words_and_labels(cells):
        return True
    are_names = all(len(cell.split()) <= 2 and not is_tag(cell.strip()) for cell in cells)
    return are_names and bool(fields.matching(cells, (*fields.TEXT, *fields.WORDS)))


def _may_be_names(cells: Sequence[str]) -> bool:
    return all(_COLUMN_NAME.fullmatch(cell.strip()) and not is_tag(cell.strip()) for cell in cells)


def _header(rows: Sequence[Row], reading: Reading) -> Row | None:
    """Below a title, one cell alone is no header: it may be a text, as may those above it."""
    top = [row for row in rows if row.cells][:MOST_TITLE_ROWS]
    for index, row in enumerate(top):
        may_be_header = index == 0 or len(row.cells) > 1 or chosen_names(reading)
        if may_be_header and _is_header(row.cells, reading):
            return row
    if not top or len(top[0].cells) < 2:
        return None
    first = top[0]
    if fields.matching(first.cells, fields.TEXT):
        return first
    tagged = sum(any(is_tag(cell) for cell in row.cells) for row in top)
    return first if _may_be_names(first.cells) and 2 * tagged < len(top) else None


def _has_a_word_a_row(table: Table) -> bool:
    rows = [row.cells for row in table.usual_rows()]
    if not rows or any(holds_several_labels(cell) for cell in label_cells(table)):
        return False
    if fields.matching(table.header, ("word", "token", "form")):
        return True
    with_phrases = sum(any(len(cell.split()) > 2 for cell in cells) for cells in rows)
    if 2 * with_phrases >= len(rows):
        return False
    if table.header and not fields.matching(table.header, (*fields.TAGS, *fields.SPANS)):
        return False
    return bool(tag_columns(rows)) or any(is_tag(cell) for cells in rows for cell in cells[1:])

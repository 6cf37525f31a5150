"""CSV and spreadsheets, with a word, a sentence or an entity on each row."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from demoner.io import fields
from demoner.io.files import InputFile
from demoner.io.labelled.entity_rows import entity_records, mention_column, mention_records
from demoner.io.labelled.markup import has_slots
from demoner.io.labelled.records import read_records
from demoner.io.labelled.word_rows import read_word_rows
from demoner.io.parsing.csv_files import (
    MOST_TITLE_ROWS,
    csv_rows,
    evident_delimiter,
    holds_several_labels,
    label_cells,
    row_records,
    sample_lines,
    table_under,
    trimmed,
    without_repeated_headers,
)
from demoner.io.parsing.tables import (
    Row,
    Table,
    chosen_names,
    has_chosen_names,
    names_words_and_labels,
)
from demoner.io.parsing.tags import is_tag
from demoner.io.reading import Reading
from demoner.text.sentence import Sentence

_STARTS = ("start", "start_offset", "start_char", "begin", "beginoffset")


def recognises(file: InputFile, reading: Reading) -> bool:
    lines = sample_lines(file)
    if evident_delimiter(lines, _is_header, reading):
        return True
    marked = [line for line in lines if has_slots(line) and not line.startswith("#")]
    return bool(marked) and (file.suffix == ".csv" or all("\t" in line for line in marked))


def read(file: InputFile, reading: Reading) -> list[Sentence]:
    table = _table(file, reading)
    header, filled = table.header, Table(table.header, table.filled_rows)
    cells = {cell for row in filled.rows for cell in row.cells}
    has_tags = any(is_tag(cell) for cell in cells)
    has_texts = bool(fields.matching(header, fields.TEXT))
    if any(has_slots(cell) for cell in cells) and not has_tags:
        if not header:
            raise reading.error("", "a table with markup needs a header, such as text,label")
        return read_records(row_records(filled, reading), reading)
    if has_texts and not has_tags and fields.matching(header, _STARTS):
        return read_records(entity_records(filled, _STARTS), reading)
    if any(holds_several_labels(cell) for cell in label_cells(filled)):
        return read_records(_sentence_records(filled, reading), reading)
    if has_texts and (mentions := mention_column(filled)):
        return read_records(mention_records(filled, mentions, reading), reading)
    return read_word_rows(trimmed(table), reading)


def _is_header(cells: Sequence[str], reading: Reading) -> bool:
    if chosen_names(reading):
        return has_chosen_names(cells, reading)
    if fields.matching(cells, fields.MARKED_UP):
        return True
    names_types = "O" not in cells and fields.matching(cells, ("type", "entity_type", "category"))
    return names_words_and_labels(cells) or bool(
        names_types and fields.matching(cells, fields.TEXT)
    )


def _table(file: InputFile, reading: Reading) -> Table:
    rows = csv_rows(file, _is_header, reading)
    for row in rows:
        if row.fault:
            raise reading.error(row.place, row.fault)
    top = [row for row in rows if row.cells][:MOST_TITLE_ROWS]
    header: Row | None = next((row for row in top if _is_header(row.cells, reading)), None)
    if header is None and top and not any(is_tag(cell) for cell in top[0].cells):
        header = top[0] if fields.matching(top[0].cells, fields.TEXT) else None
    return without_repeated_headers(table_under(header, rows, reading), reading)


def _sentence_records(table: Table, reading: Reading) -> Iterator[tuple[str, Any]]:
    """Cells that spell out lists, as "Ada left ." and "B-PER O O" do, become those lists."""
    word_names = fields.matching(table.header, fields.WORDS)
    tag_names = fields.matching(table.header, fields.TAGS)
    if reading.role == "predictions":
        tag_names = fields.matching(table.header, fields.PREDICTED) + tag_names
    tag_names += [str(name) for name in reading.columns[1:2] if name in table.header]

    records = list(row_records(table, reading))
    parsed = [record for _, record in records if isinstance(record, dict)]
    has_lists = any(not isinstance(cell, str) for record in parsed for cell in record.values())
    for record in parsed if word_names and not has_lists else ():
        filled = [name for name in tag_names if record[name].strip()]
        if filled:
            record[filled[0]] = re.split(r"[\s,]+", record[filled[0]].strip())
            record[word_names[0]] = record[word_names[0]].split()
    return iter(records)

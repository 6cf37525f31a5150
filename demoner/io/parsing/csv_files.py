"""CSV files and spreadsheets as tables, and their rows as records."""

import ast
import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from demoner.io import fields
from demoner.io.files import InputFile, split_lines
from demoner.io.parsing.sheets import is_spreadsheet, sheet_cells
from demoner.io.parsing.tables import Row, Table
from demoner.io.parsing.tags import is_tag
from demoner.io.reading import RECORD_SIZE_LIMIT, Reading, RecordError, quoted

MOST_TITLE_ROWS = 10

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 200
_LONE_QUOTE = re.compile(r'(?m)(?:^|\t)"(?:\t|\r?$)')
_OPENS_LIST = re.compile(r"""\[\s*(?:['"\[({\]]|-?\d+[\s,\]])""")
_STRING_OR_NUMBER = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?[0-9]+""")

IsHeader = Callable[[Sequence[str], Reading], bool]


def sample_lines(file: InputFile) -> list[str]:
    lines = split_lines(file.opening)[:_SAMPLE_LINES]
    return [line for line in lines if line.strip()]


def line_cells(line: str, delimiter: str) -> list[str]:
    """One line's cells, for judging the file's layout."""
    try:
        return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def evident_delimiter(lines: Sequence[str], is_header: IsHeader, reading: Reading) -> str | None:
    """The delimiter that makes a header of an early line or, failing that, a column of tags."""
    for line in lines[:MOST_TITLE_ROWS]:
        for delimiter in _DELIMITERS:
            cells = line_cells(line, delimiter)
            if len(cells) > 1 and is_header(cells, reading):
                return delimiter
    for delimiter in ",;|":  # Tabs and tags with no header are CoNLL columns.
        rows = [line_cells(line, delimiter) for line in lines if line.strip(delimiter)]
        tagged = sum(any(is_tag(cell.strip()) for cell in row[1:]) for row in rows)
        untagged = sum(row[1:] == [""] for row in rows)
        if tagged and 2 * (tagged + untagged) > len(rows):
            return delimiter
        # Among bare types only O looks like a tag, so even rows must make up for that.
        is_even = len({len(row) for row in rows}) == 1
        if tagged and is_even and 5 * tagged >= len(rows):
            return delimiter
    return None


def csv_rows(file: InputFile, is_header: IsHeader, reading: Reading) -> list[Row]:
    """Every row of a CSV file or a spreadsheet, blank ones too."""
    if is_spreadsheet(file):
        return [_row(line, cells) for line, cells in enumerate(sheet_cells(file, reading), 1)]
    lines = sample_lines(file)
    delimiter = evident_delimiter(lines, is_header, reading)
    if delimiter is None:
        first_line = lines[0] if lines else ""
        delimiter = "\t" if file.suffix == ".tsv" else max(_DELIMITERS, key=first_line.count)
    # Empty lines at the end are no rows.
    text = file.text().replace("\r\r\n", "\r\n").rstrip("\x1a\r\n")
    rows = list(_split_rows(text, delimiter))
    if text.lstrip().startswith("```"):  # The table was copied from Markdown.
        rows = [row for row in rows if not "".join(row.cells).startswith("```")]
    return rows


def _split_rows(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_SIZE_LIMIT))
    # In a tab file a lone quote is a word, unless the file quotes as spreadsheets do.
    quotes_are_words = delimiter == "\t" and _LONE_QUOTE.search(text)
    first_line = text.partition("\n")[0]
    is_padded = first_line.count(f"{delimiter} ") == first_line.count(delimiter) > 0
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if quotes_are_words else csv.QUOTE_MINIMAL,
        skipinitialspace=is_padded,
        strict=True,
    )
    while True:
        line = reader.line_num + 1
        try:
            yield _row(line, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            fault = f"not valid CSV ({error}); check its quotes"
            if reader.line_num > line:
                fault += f"; it runs to line {reader.line_num}"
            yield Row(line, ["?"], fault=fault)


def _row(line: int, cells: list[str]) -> Row:
    if not any(cell.strip(" \t") for cell in cells):
        return Row(line, [])
    return Row(line, cells, may_be_comment=cells[0].startswith(("# ", "## ")))


def table_under(header: Row | None, rows: list[Row], reading: Reading) -> Table:
    """The rows below the header. Those above it are a title."""
    if header is None:
        return Table([], rows)
    above = [row for row in rows if row.cells and row.line < header.line]
    if above:
        reading.count("rows above the header left out", above[0].place, len(above))
    names = [cell.strip() for cell in header.cells]
    return Table(names, [row for row in rows if row.line > header.line])


def without_repeated_headers(table: Table, reading: Reading) -> Table:
    """Files that were joined repeat their header."""
    kept = []
    for row in table.rows:
        if table.header and [cell.strip() for cell in row.cells] == table.header:
            reading.count("repeated headers left out", row.place)
        else:
            kept.append(row)
    return Table(table.header, kept)


def trimmed(table: Table) -> Table:
    rows = [row._replace(cells=[cell.strip(" ") for cell in row.cells]) for row in table.rows]
    return Table(table.header, rows)


def is_list(cell: str) -> bool:
    cell = cell.strip()
    return cell.endswith("]") and _OPENS_LIST.match(cell) is not None


def label_cells(table: Table) -> list[str]:
    """The cells of the columns that are named like labels, or else those of all columns."""
    names = fields.matching(table.header, (*fields.TAGS, *fields.SPANS)) or table.header
    columns = [table.header.index(name) for name in names]
    return [row.cells[at] for row in table.rows for at in columns if at < len(row.cells)]


def holds_several_labels(cell: str) -> bool:
    """Whether a cell is a list, or tags such as "B-PER O O". Its row is then a whole sentence."""
    return is_list(cell) or "O" in re.split("[ ,]", cell.strip())[1:]


def cells_by_name(row: Row, header: Sequence[str]) -> dict[str, Any]:
    padding = [""] * (len(header) - len(row.cells))
    return dict(zip(header, [*row.cells, *padding], strict=False))


def row_records(table: Table, reading: Reading) -> Iterator[tuple[str, Any]]:
    """Each row's place and its cells by name, or its error. Cells that hold lists are parsed."""
    list_columns = _list_columns(table)
    for row in table.rows:
        try:
            yield row.place, _record(row, table.header, list_columns, reading)
        except RecordError as error:
            yield row.place, error


def _list_columns(table: Table) -> list[str]:
    """A text may look like a list, so its column must hold mostly lists."""
    rows = table.filled_rows
    lists: Counter[str] = Counter()
    for row in rows:
        named = zip(table.header, row.cells, strict=False)
        lists.update(name for name, cell in named if is_list(cell))
    texts = fields.matching(table.header, fields.TEXT)
    return [name for name, count in lists.items() if name not in texts or 2 * count > len(rows)]


def _record(
    row: Row, header: list[str], list_columns: list[str], reading: Reading
) -> dict[str, Any]:
    if row.fault:
        raise reading.error(row.place, row.fault)
    if any(cell.strip() for cell in row.cells[len(header) :]):
        cause = f"{len(row.cells)} cells under {len(header)} column names; check its quotes"
        raise reading.error(row.place, cause)
    record = cells_by_name(row, header)
    for name in list_columns:
        if cell := record[name].strip():
            record[name] = _parsed_list(cell, row.place, reading)
    record.pop("", None)  # pandas gives its index no name.
    return record


def _parsed_list(cell: str, place: str, reading: Reading) -> Any:
    """A cell's list, as JSON, Python or NumPy prints it."""
    lacks_commas = not _STRING_OR_NUMBER.sub("", cell[1:-1]).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            if lacks_commas:
                return [ast.literal_eval(item) for item in _STRING_OR_NUMBER.findall(cell)]
            try:
                return json.loads(cell)
            except ValueError:
                return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise reading.error(place, f"{quoted(cell)} is not a list") from None

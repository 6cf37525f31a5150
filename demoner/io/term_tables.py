"""Which column of a term list holds the terms, and which their types."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from demoner.io import fields
from demoner.io.parsing.tables import Row
from demoner.io.parsing.typed_rows import IsType
from demoner.io.reading import Reading, quoted

TERM_NAMES = ("term", "terms", "pattern", "name", "mention", "text", "phrase", "word", "entity")
TYPE_NAMES = ("type", "types", "label", "tag", "entity_type", "category", "class")

_OTHER_TYPE_NAMES = (
    *("kind", "labels", "ner", "typ", "tipo", "classe", "klasse", "catégorie", "categoría"),
    *("categoria", "kategorie", "тип", "类型", "类别", "種類", "유형"),
)
_SAMPLE_ROWS = 50
_COMMENT = re.compile(r"#(?:$|\s|#)")
_ID = re.compile(r"([^\s\d]*)\d+\.?")


class Entry(NamedTuple):
    place: str
    term: Any
    type: Any


def table_entries(rows: Sequence[Row], is_type: IsType, reading: Reading) -> Iterator[Entry]:
    rows = [row for row in rows if any(cell.strip() for cell in row.cells)]
    rows = [row for row in rows if not _is_comment(row, is_type, reading)]
    header, rows = _split_header(rows, is_type, reading)
    if not header:
        rows = _as_pairs(rows)
    if not rows:
        return
    type_column = _type_column(header, rows[:_SAMPLE_ROWS], is_type)
    term_column = _term_column(header, rows[:_SAMPLE_ROWS], type_column, reading)
    for row in rows:
        yield Entry(row.place, _cell(row, term_column), _cell(row, type_column))


def _cell(row: Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""


def _is_comment(row: Row, is_type: IsType, reading: Reading) -> bool:
    """A line that starts with # is a comment, unless it is a hashtag with a type."""
    if not row.cells[0].startswith("#"):
        return False
    is_numbers_header = row.cells[0] == "#" and fields.matching(row.cells, TYPE_NAMES)
    has_type = any(is_type(cell) for cell in row.cells[1:])
    if is_numbers_header or (has_type and not _COMMENT.match(row.cells[0])):
        return False
    if any(row.cells[1:]):
        reading.count("lines that start with # left out", row.place)
    return True


def _split_header(
    rows: list[Row], is_type: IsType, reading: Reading
) -> tuple[list[str], list[Row]]:
    """The header is a row before any entry that names the column of terms or of types."""
    for index, row in enumerate(rows[:_SAMPLE_ROWS]):
        cells = [cell.strip() for cell in row.cells]
        term_names = fields.matching(cells, TERM_NAMES)
        type_names = fields.matching(cells, (*TYPE_NAMES, *_OTHER_TYPE_NAMES))
        # A model may have a type NAME, which does not make an entry of "name,type".
        if any(is_type(cell) and not (type_names and cell in term_names) for cell in cells):
            break
        if sum(map(bool, cells)) > 1 and (term_names or type_names):
            if index:
                reading.count("rows above the header left out", rows[0].place, index)
            return cells, [below for below in rows[index + 1 :] if below.cells != row.cells]
    return [], rows


def _as_pairs(rows: list[Row]) -> list[Row]:
    """Where no row has more than two filled cells, the empty ones only align them."""
    filled = [[cell for cell in row.cells if cell.strip()] for row in rows]
    if any(len(cells) > 2 for cells in filled):
        return rows
    return [row._replace(cells=cells) for row, cells in zip(rows, filled, strict=True)]


def _type_column(header: list[str], rows: Sequence[Row], is_type: IsType) -> int:
    uses = Counter(at for row in rows for at, cell in enumerate(row.cells) if is_type(cell))
    named = [header.index(name) for name in fields.matching(header, TYPE_NAMES)]
    if named:
        return max(named, key=lambda column: uses[column])
    last = max(1, len(rows[0].cells) - 1)
    return max(uses, key=lambda column: (uses[column], column), default=last)


def _term_column(header: list[str], rows: Sequence[Row], type_column: int, reading: Reading) -> int:
    """The column with a known name, or the only one that holds neither ids, types nor notes."""
    for name in fields.matching(header, TERM_NAMES):
        if header.index(name) != type_column:
            return header.index(name)
    width = max(len(row.cells) for row in rows)
    others = [at for at in range(width) if at != type_column and any(_cell(r, at) for r in rows)]
    if len(others) < 2:
        return others[0] if others else int(type_column == 0)

    candidates = [at for at in others if not _holds_ids(header, rows, at)] or others
    # What follows both a term and its type is a note.
    before_type = [at for at in candidates if at < type_column]
    if len(before_type) <= 1:
        return candidates[0]
    first, second = before_type[:2]
    row = next((row for row in rows if _cell(row, first) and _cell(row, second)), rows[0])
    raise reading.error(
        row.place,
        f"the term may be in column {first + 1} ({quoted(_cell(row, first))}) or {second + 1} "
        f"({quoted(_cell(row, second))}); put a header above the list that names the columns "
        "'term' and 'type', or quote a term that holds a comma",
    )


def _holds_ids(header: list[str], rows: Sequence[Row], column: int) -> bool:
    """Ids are named so, or are numbers, perhaps after a prefix that several rows share."""
    if column < len(header) and "id" in fields.plain(header[column]).split("_"):
        return True
    matches = [_ID.fullmatch(_cell(row, column)) for row in rows if _cell(row, column)]
    prefixes = {match[1] if match else None for match in matches}
    return prefixes == {""} or (len(prefixes) == 1 and None not in prefixes and len(matches) > 1)

"""Choosing the gold among a table's columns of tags."""

import re
from collections.abc import Sequence

from demoner.io.parsing.layout import Cells, distinct_tag_columns, has_word_ids, tag_columns
from demoner.io.parsing.tags import is_integer, standard_tag
from demoner.io.reading import NoLabelsError, Reading
from demoner.text.schemes import OUTSIDE

_GERMEVAL_TAGS = [2, 3]  # After the word's id and the word: the outer tag and the nested one.
_BRACKETED_TYPE = re.compile(r"\([A-Z_]+[*)]")


def choose_gold(
    rows: Sequence[Cells], word: int | None, *, place: str, reading: Reading
) -> tuple[int, int | None]:
    """The column of tags, and that of nested tags. `place` is that of the first row."""
    width = len(rows[0])
    found = [column for column in tag_columns(rows, word) if not _ends_prose(rows, column)]
    is_numbered = word != 0 and has_word_ids(rows)
    may_be_nested = is_numbered and found == _GERMEVAL_TAGS and _seldom_repeats(rows)
    if reading.role == "predictions" and len(found) > 1 and not may_be_nested:
        reading.note(f"several columns hold tags; read the last ({found[-1] + 1}) as predicted")
        return found[-1], None

    choices = distinct_tag_columns(rows, found)
    if len(choices) == 1:
        return choices[0], None
    if is_numbered and choices == _GERMEVAL_TAGS:
        if width == 4 and may_be_nested and _lies_inside(rows):
            return 2, 3
        reading.note("read the tags of column 3, and left out those of column 4")
        return 2, None
    if choices:
        numbers = " and ".join(str(column + 1) for column in choices)
        fullest = max(choices, key=lambda column: len(_entity_rows(rows, column)))
        word_number = 2 if is_numbered else 1
        raise reading.error(
            place,
            f"columns {numbers} hold different tags; say which to read, as in "
            f"--columns {word_number},{fullest + 1}",
        )
    if any(_BRACKETED_TYPE.fullmatch(cell) for row in rows for cell in row[3:]):
        raise reading.error(
            place,
            "its entities are in CoNLL-2012's brackets, such as (PER* and *), which cannot be "
            "read; convert them to tags like B-PER",
        )
    if _ends_in_integer_tags(rows):
        return width - 1, None
    raise reading.error(
        place,
        "no column holds tags like O or B-PER; give labelled data, "
        "or name the columns with --columns WORD,TAG",
        NoLabelsError,
    )


def _ends_prose(rows: Sequence[Cells], column: int) -> bool:
    """Whether a column only looks like tags, as the last words of a few lines of text can."""
    others = [row[column] for row in rows if row[column] != OUTSIDE]
    if len(others) < 2 or len(set(others)) < len(others):
        return False
    if len(others) == len(rows):  # "She drove a U-Haul", "He wrote an E-mail"
        return len(rows[0]) > 2 and not any(cell.isupper() or cell[:1] in "BI" for cell in others)
    # A list of names, of which one is "Jackie O".
    are_names = all(cell.isalpha() and cell.istitle() for cell in others)
    return are_names and 3 * len(others) > 2 * len(rows)


def _ends_in_integer_tags(rows: Sequence[Cells]) -> bool:
    """Lines of text can end in numbers too, but tags are small ones."""
    return len(rows[0]) > 1 and all(is_integer(row[-1]) and float(row[-1]) < 1000 for row in rows)


def _entity_rows(rows: Sequence[Cells], column: int) -> list[Cells]:
    return [row for row in rows if standard_tag(row[column]) != OUTSIDE]


def _seldom_repeats(rows: Sequence[Cells]) -> bool:
    """Nested tags seldom repeat the outer ones, whereas predictions mostly repeat the gold."""
    nested = _entity_rows(rows, 3)
    return 2 * sum(row[2] == row[3] for row in nested) <= len(nested)


def _lies_inside(rows: Sequence[Cells]) -> bool:
    nested = _entity_rows(rows, 3)
    return 10 * len(_entity_rows(nested, 2)) >= 9 * len(nested)

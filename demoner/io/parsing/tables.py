"""A table's rows, and telling its header by the names in it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from demoner.io import fields
from demoner.io.parsing.tags import is_tag
from demoner.io.reading import Reading

_TAG_COLUMN = re.compile(r"(?i)^(?:ner?|bio|iob|entity)[-_ ]\w|\w[-_ ](?:tag|label)s?$")


class Row(NamedTuple):
    """A row with no cells is blank. One with a `fault` could not be split into cells."""

    line: int
    cells: list[str]
    may_be_comment: bool = False
    fault: str = ""

    @property
    def place(self) -> str:
        return f"line {self.line}"


class Table(NamedTuple):
    """`header` is empty where the file does not name its columns."""

    header: list[str]
    rows: list[Row]

    @property
    def filled_rows(self) -> list[Row]:
        return [row for row in self.rows if row.cells]

    def usual_rows(self) -> list[Row]:
        """The rows of the commonest width, comments aside."""
        filled = [row for row in self.rows if row.cells and not row.may_be_comment]
        if not filled:  # Every word may be a "#".
            filled = [row for row in self.rows if row.cells and is_tag(row.cells[-1])]
        widths = Counter(len(row.cells) for row in filled)
        usual = max(widths, key=lambda width: (widths[width], width), default=0)
        return [row for row in filled if len(row.cells) == usual]


def names_words_and_labels(cells: Sequence[str]) -> bool:
    """Whether a row is a header such as "word, tag" or "text, entities"."""
    if "O" in cells or not fields.matching(cells, (*fields.WORDS, *fields.TEXT)):
        return False
    if fields.matching(cells, (*fields.TAGS, *fields.SPANS)):
        return True
    return any(_TAG_COLUMN.search(cell) for cell in cells)


def chosen_names(reading: Reading) -> set[str]:
    """The names that --columns gives. There are none if it gives a number."""
    names = {fields.plain(name) for name in reading.columns}
    return set() if any(name.isdecimal() for name in names) else names


def has_chosen_names(cells: Sequence[str], reading: Reading) -> bool:
    names = chosen_names(reading)
    return bool(names) and names <= {fields.plain(cell) for cell in cells}

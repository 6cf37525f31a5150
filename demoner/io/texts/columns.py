"""The words of a column file, and telling such a file from prose."""

import re
from collections.abc import Iterator, Sequence

from demoner.io.files import InputFile
from demoner.io.parsing.column_files import column_table
from demoner.io.parsing.headers import with_unknown_header
from demoner.io.parsing.layout import Cells, distinct_tag_columns, tag_columns
from demoner.io.parsing.tables import Table
from demoner.io.parsing.tags import is_integer, is_tag, standard_tag
from demoner.io.parsing.word_tables import WordTable
from demoner.io.reading import Reading, RecordError
from demoner.io.texts.records import BadRecord, Batches
from demoner.text.schemes import OUTSIDE, split_tag
from demoner.text.sentence import Sentence

_SUFFIXES = (".conll", ".conllu", ".conllup", ".iob", ".iob2", ".bio", ".bmes", ".tsv", ".ner")
_CONLLU_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_BEGIN_OR_INSIDE = re.compile(r"[BI][-_][^\W\d].*")
_LEAST_ROWS_WITHOUT_PROOF = 8


def recognises(file: InputFile, reading: Reading) -> bool:
    """A file that is named like columns may have faulty rows. In any other, all must fit."""
    if reading.columns:
        return True
    if file.suffix in _SUFFIXES:
        return opens_as_columns(file, reading)
    # Prose shows itself in its first block, so that the rest of it can still be streamed.
    if not all(_has_many_tags(block.text) for block in file.look_ahead()):
        return False
    table = column_table(file.text(), reading)
    if _is_plainly_columns(table, "\t" in file.opening):
        return True
    if len(table.rows) > 2 * _LEAST_ROWS_WITHOUT_PROOF and opens_as_columns(file, reading):
        reading.note("read as prose, since not every line is a row of columns (see --format conll)")
    return False


def opens_as_columns(file: InputFile, reading: Reading) -> bool:
    """Whether most lines of the opening are rows of one width, with tags or named columns."""
    table = column_table(file.opening, reading)
    rows = [row.cells for row in table.usual_rows()]
    filled = sum(not row.may_be_comment for row in table.filled_rows)
    if not rows or len(rows[0]) < 2 or len(rows) < 0.7 * filled:
        return False
    if table.header or _is_conllu(rows):
        return True
    cells = {cells[column] for column in tag_columns(rows) for cells in rows}
    return any(cell == OUTSIDE or _BEGIN_OR_INSIDE.fullmatch(standard_tag(cell)) for cell in cells)


def read(file: InputFile, reading: Reading) -> Batches:
    yield words_of_table(column_table(file.text(), reading), reading)


def words_of_table(table: Table, reading: Reading) -> Iterator[Sentence]:
    table = with_unknown_header(table, reading)
    if not table.usual_rows():
        return
    word_table = WordTable(table, _any_tags, reading)
    for rows in word_table.sentences:
        try:
            words = word_table.words(word_table.checked(rows))
            yield Sentence.from_words(words, origin=reading.at(rows[0].place))
        except RecordError as error:
            yield BadRecord.of(error)


def _any_tags(rows: Sequence[Cells], word: int | None) -> tuple[int | None, None]:
    """The tags are not read, but their column must not be taken for the words."""
    if columns := distinct_tag_columns(rows, tag_columns(rows, word)):
        return columns[0], None
    width = len(rows[0])
    if width > 1 and all(is_integer(cells[-1]) for cells in rows):
        return width - 1, None
    return None, None


def _has_many_tags(text: str) -> bool:
    """Whether a fifth of the lines have a tag, or CoNLL-U's empty cell. This is a quick test."""
    lines = [line.split(None, 12) for line in text.split("\n", 200)[:200]]
    rows = [cells for cells in lines if cells and not cells[0].startswith("#")]
    tagged = sum(any(is_tag(standard_tag(cell[:50])) for cell in cells) for cells in rows)
    return 5 * tagged >= len(rows)


def _is_conllu(rows: Sequence[Cells]) -> bool:
    return len(rows[0]) == 10 and all(_CONLLU_ID.fullmatch(cells[0]) for cells in rows)


def _is_plainly_columns(table: Table, has_tabs: bool) -> bool:
    """Whether every row has the same width, and a tag in the same column."""
    rows = [row.cells for row in table.filled_rows if not row.may_be_comment]
    if not rows or len(rows[0]) < 2 or any(len(cells) != len(rows[0]) for cells in rows):
        return False
    if has_tabs and _is_conllu(rows):
        return True
    for column in tag_columns(rows):
        tags = [cells[column] for cells in rows]
        if _are_plainly_tags(tags, is_tabular=has_tabs or bool(table.header)):
            return True
    return False


def _are_plainly_tags(cells: Sequence[str], is_tabular: bool) -> bool:
    """A few lines of prose can end in "O", "U-Haul" or "E-mail", so few rows need more proof."""
    tags = [standard_tag(cell) for cell in cells]
    has_outside = OUTSIDE in cells
    is_long = len(cells) >= _LEAST_ROWS_WITHOUT_PROOF
    if not all(is_tag(tag) for tag in tags):  # They may be bare types.
        has_prefixed = any(_BEGIN_OR_INSIDE.fullmatch(cell) for cell in cells)
        share_outside = cells.count(OUTSIDE) / len(cells)
        return is_long and not has_prefixed and share_outside > (0.3 if is_tabular else 0.5)
    if has_outside and (is_long or is_tabular):
        return True
    typed = [standard_tag(cell) for cell in cells if len(cell) > 1]  # Not the B of "Plan B".
    types = [split_tag(tag)[1] for tag in typed if _BEGIN_OR_INSIDE.fullmatch(tag)]
    if not types:
        return False
    return has_outside or is_tabular or (len(cells) > 1 and all(map(str.isupper, types)))

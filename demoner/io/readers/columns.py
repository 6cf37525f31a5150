"""Tables with a word on each row: CoNLL and its relatives, and CSV."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from demoner.io.readers import fields
from demoner.io.readers.context import Reading, quoted
from demoner.io.readers.encoding import split_lines
from demoner.io.readers.layout import Columns, find_columns, tag_columns
from demoner.io.readers.tags import (
    is_integer,
    is_tag,
    name_integers,
    tagged_sentence,
    tidy,
    uses_prefixes,
)
from demoner.text.schemes import has_prefix, spans_from_tags
from demoner.text.sentence import Sentence

_COMMENT = re.compile(r"#(?:$|\s|#|[\w.]+ ?[=:])")
_LANGUAGE_CODE = re.compile(r"^([a-z][a-z-]{1,11}:).*")  # As WikiANN puts before every word.
_SPACES = re.compile("[ \t]+")
_COLUMN_NAMES = re.compile(r"#\s*global\.columns\s*=(.*)")
_TAG_COLUMN = re.compile(r"(?i)^(?:ner?|bio|iob|entity)[-_ ]\w|\w[-_ ](?:tag|label)s?$")
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")
_SPREADSHEET_QUOTES = re.compile(r'"((?:[^"]|"")*(?:""|[,;])(?:[^"]|"")*)"')


class TableRow(NamedTuple):
    """A row with no cells ends a sentence. One with a `fault` could not be split into cells."""

    line: int
    cells: list[str]
    may_be_comment: bool = False
    fault: str = ""

    @property
    def place(self) -> str:
        return f"line {self.line}"


def is_header(cells: Sequence[str]) -> bool:
    words = fields.matching(cells, (*fields.WORDS, *fields.TEXT))
    names = fields.matching(cells, (*fields.TAGS, *fields.SPANS))
    return bool(words and (names or any(map(_TAG_COLUMN.search, cells))) and "O" not in cells)


def column_rows(text: str) -> tuple[list[TableRow], list[str]]:
    """The rows, and the columns' names if the file gives them."""
    lines = [line.lstrip("\ufeff") if len(line) > 3 else line for line in split_lines(text)]
    content = [line for line in lines if line.strip() and not line.startswith("#")]
    tabbed = 2 * sum("\t" in line.strip(" \t") for line in content) >= len(content)
    # A spreadsheet never writes a lone quote as a cell, so one shows that quotes are just words.
    unquote = tabbed and not any(line.startswith('"\t') for line in content)
    rows, header = [], []
    for number, line in enumerate(lines, 1):
        if names := _COLUMN_NAMES.match(line):
            header = [name.rpartition(":")[2] for name in names[1].split()]
        elif not line.strip("\x1a").strip() or line.lstrip().startswith("-DOCSTART-"):
            rows.append(TableRow(number, []))
        else:
            if tabbed and "\t" in line.rstrip(" \t"):
                cells = [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
            else:
                cells = _SPACES.split(line.strip(" \t"))
                cells = ["", *cells] if line[0] in " \t" and len(cells) == 1 else cells
            if unquote and line.startswith('"') and line.rstrip().endswith('"') and '"\t"' in line:
                cells = [cell[1:-1].replace('""', '"') for cell in cells]
            elif unquote and '"' in line:
                cells = [_unquoted(cell) for cell in cells]
            rows.append(TableRow(number, cells, _COMMENT.match(line) is not None))
    first = next((row for row in rows if row.cells and not row.may_be_comment), None)
    if first and is_header(first.cells):
        rows.remove(first)
        header = first.cells
    return rows, header


def _unquoted(cell: str) -> str:
    match = _SPREADSHEET_QUOTES.fullmatch(cell) if len(cell) < 200 else None
    return match[1].replace('""', '"') if match else cell


def usual_rows(rows: Sequence[TableRow]) -> list[TableRow]:
    """The rows of the commonest width, comments aside."""
    filled = [row for row in rows if row.cells and not row.may_be_comment]
    filled = filled or [row for row in rows if row.cells and is_tag(row.cells[-1])]
    widths = Counter(len(row.cells) for row in filled)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    return [row for row in filled if len(row.cells) == width]


def is_columns(text: str, reading: Reading) -> bool:
    """Labelled data cannot be prose. A text to tag must look like a table of words."""
    if reading.labelled or reading.settings.columns:
        return True
    rows, header = column_rows(text)
    usual = [row.cells for row in usual_rows(rows)]
    filled = sum(bool(row.cells) and not row.may_be_comment for row in rows)
    if not usual or len(usual[0]) < 2 or len(usual) < 0.7 * filled:
        return False
    if header or (len(usual[0]) == 10 and usual[0][0].startswith("1") and "\t" in text):
        return True  # Named columns, or CoNLL-U's ten.
    for column in tag_columns(usual, len(usual[0])):
        cells = [row[column] for row in usual]
        is_long = len(cells) >= 8 and 2 * cells.count("O") > len(cells)
        has_tags = any(map(has_prefix, cells)) or (column > 0 and ("\t" in text or is_long))
        if has_tags and (len(cells) > 1 or "\t" in text):
            return True
    return False


def read_columns(text: str, reading: Reading) -> Iterator[Sentence]:
    return read_word_rows(*column_rows(text), reading)


def read_word_rows(
    rows: Sequence[TableRow], header: list[str], reading: Reading
) -> Iterator[Sentence]:
    rows = _with_outside(rows, header, reading) if reading.labelled else rows
    if not (usual := usual_rows(rows)):
        return
    columns = find_columns([row.cells for row in usual], header, usual[0].place, reading)
    all_tags = [columns.tag_in(row.cells) for row in usual]
    width, known_tags = len(usual[0].cells), set(all_tags)
    codes = {_LANGUAGE_CODE.sub(r"\1", row.cells[columns.word]) for row in usual}
    if codes == {""}:
        raise reading.error(usual[0].place, "the column of words is empty")
    code = codes.pop() if len(usual) > 2 and len(codes) == 1 else ""
    if code := code * code.endswith(":"):
        reading.count(f"left out {code!r} before every word", times=0)
    numbered = all(map(is_integer, all_tags))
    prefixed = uses_prefixes(reading.label_names or () if numbered else all_tags)

    def read(group: list[TableRow]) -> Sentence:
        group = [_checked(row, width, columns, known_tags, reading) for row in group]
        words = [row.cells[columns.word].removeprefix(code) or " " for row in group]
        places = [row.place for row in group]
        reading.check_size(places[0], sum(map(len, words)))
        if len(groups) == 1 and "." in words[:-1]:
            reading.count("no blank row or sentence id divides it, so it is one sentence", times=0)
        if not reading.labelled:
            return Sentence.from_words(words, origin=reading.at(places[0]))
        tags = [columns.tag_in(row.cells) for row in group]
        if numbered and all(map(is_integer, tags)):
            tags = name_integers(tags, places, reading)
        if columns.nested is not None:
            for span in spans_from_tags(tidy(row.cells[columns.nested]) for row in group):
                reading.count("nested or repeated entities dropped", places[span.start])
        return tagged_sentence(words, tags, places, prefixed, reading)

    groups = list(_groups(_word_rows(rows, width, columns, known_tags), columns))
    yield from (reading.attempt(group[0].place, read, group) for group in groups)


def _with_outside(
    rows: Sequence[TableRow], header: list[str], reading: Reading
) -> Sequence[TableRow]:
    """In a table with no O at all, a tag that is empty or says None stands for it."""
    filled = [row.cells for row in rows if row.cells and not row.may_be_comment]
    widths, named = {*map(len, filled)} or {1}, fields.matching(header, fields.TAGS)
    at = header.index(named[0]) if named else max(widths) - 1
    tags = {"".join(cells[at : at + 1]).lower() for cells in filled}
    others = tags - {*fields.NOTHING}
    if not others or others == tags or "o" in tags or any("O" in cells[1:] for cells in filled):
        return rows
    if min(widths) < at or (len(widths) > 1 and not all(is_tag(tag.upper()) for tag in others)):
        return rows
    reading.count("it has no O, so empty tags and None are read as O", times=0)

    def tagged(cells: list[str]) -> list[str]:
        if not "".join(cells[: at + 1] if at else cells[:2]):
            return []  # Only a note stands beside this break between sentences.
        is_outside = cells and "".join(cells[at : at + 1]).lower() in fields.NOTHING
        return [*cells[:at], "O", *cells[at + 1 :]] if is_outside else cells

    return [row if row.may_be_comment else row._replace(cells=tagged(row.cells)) for row in rows]


def _word_rows(
    rows: Sequence[TableRow], width: int, columns: Columns, tags: set[str]
) -> Iterator[TableRow]:
    """The words' rows and the breaks between sentences."""
    for row in rows:
        cells = row.cells
        if row.may_be_comment:
            tag = columns.tag_in(cells)
            is_word = len(cells) == width and (tag in tags or is_tag(tag))
            if not is_word or columns.word_id is not None:
                continue
        if not (cells and columns.word_id is not None and _NOT_A_WORD.fullmatch(cells[0])):
            yield row


def _checked(
    row: TableRow, width: int, columns: Columns, tags: set[str], reading: Reading
) -> TableRow:
    cells = row.cells
    if row.fault:
        raise reading.error(row.place, row.fault)
    if len(cells) <= max(
        columns.word, columns.tag or 0, columns.nested or 0, columns.sentence or 0
    ):
        cause = f"{quoted(' '.join(cells))} has no tag or no word; others have {width} columns"
        raise reading.error(row.place, cause)
    tag, has_more_tags = columns.tag_in(cells), any(map(is_tag, cells[width:]))
    if columns.tag == width - 1 and tag not in tags and has_prefix(tag) and not has_more_tags:
        # The name of this type holds a space, as in "B-Job Title".
        return row._replace(cells=[*cells[: width - 1], " ".join(cells[width - 1 :])])
    if len(cells) > width:
        # An extra cell usually means shifted columns. A note after a well-placed tag is harmless.
        if tag not in tags or has_more_tags:
            raise reading.error(
                row.place,
                f"{quoted(' '.join(cells))} has {len(cells)} columns where other lines have "
                f"{width}; if a word holds a space, separate the columns by tabs",
            )
        reading.count("rows whose further cells were left out", row.place)
    if not cells[columns.word]:
        reading.count("empty words read as a space", row.place)
    return row


def _groups(rows: Iterator[TableRow], columns: Columns) -> Iterator[list[TableRow]]:
    """Sentences end where their id changes or, with no ids, at blank rows."""
    listed = list(rows)
    filled = [index for index, row in enumerate(listed) if row.cells]
    has_blanks = bool(filled) and len(filled) <= filled[-1] - filled[0]
    ids = {columns.sentence_in(listed[index].cells) for index in filled}
    group: list[TableRow] = []
    current = None
    for row in listed:
        is_new = False
        if not row.cells:
            is_new = not columns.ids_are_sentences or len(ids) < 2
        elif name := columns.sentence_in(row.cells):
            is_new, current = name != current, name
        elif columns.word_id is not None and group and not has_blanks:
            numbers = row.cells[0].strip(), group[-1].cells[0].strip()
            is_new = all(map(is_integer, numbers)) and float(numbers[0]) <= float(numbers[1])
        if is_new and group:
            yield group
            group = []
        if row.cells:
            group.append(row)
    if group:
        yield group

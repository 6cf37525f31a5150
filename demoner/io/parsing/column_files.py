"""CoNLL and its relatives as a table: columns divided by tabs or spaces."""

import re

from demoner.io.files import split_lines
from demoner.io.parsing.tables import Row, Table, has_chosen_names, names_words_and_labels
from demoner.io.reading import Reading

_COMMENT = re.compile(r"#(?:$|\s|#|[\w.]+ ?[=:])")
_SPACES = re.compile("[ \t]+")
_CONLLU_PLUS_HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
# A spreadsheet quotes a cell that holds a quote, a comma or a semicolon.
_QUOTED_BY_SPREADSHEET = re.compile(r'"((?:[^"]|"")*(?:""|[,;])(?:[^"]|"")*)"')
_LONGEST_QUOTED_CELL = 200


def column_table(text: str, reading: Reading) -> Table:
    # Files that were joined may have a byte order mark at any line. A short line's is its word.
    lines = [line.lstrip("\ufeff") if len(line) > 3 else line for line in split_lines(text)]
    content = [line for line in lines if line.strip() and not line.startswith("#")]
    with_tabs = sum("\t" in line.strip(" \t") for line in content)
    is_tabbed = 2 * with_tabs >= len(content)
    # A spreadsheet never writes a lone quote as a cell, so one shows that quotes are just words.
    may_quote = is_tabbed and not any(line.startswith('"\t') for line in content)

    header: list[str] = []
    rows = []
    for number, line in enumerate(lines, 1):
        reading.check_size(f"line {number}", len(line))
        if names := _CONLLU_PLUS_HEADER.match(line):
            header = [name.rpartition(":")[2] for name in names[1].split()]
        elif not line.strip("\x1a").strip() or line.lstrip().startswith("-DOCSTART-"):
            rows.append(Row(number, []))
        else:
            cells = _cells(line, is_tabbed)
            if may_quote and '"' in line:
                cells = _unquoted(cells, line)
            rows.append(Row(number, cells, may_be_comment=_COMMENT.match(line) is not None))

    first = next((row for row in rows if row.cells and not row.may_be_comment), None)
    if first and (names_words_and_labels(first.cells) or has_chosen_names(first.cells, reading)):
        rows.remove(first)
        header = first.cells
    return Table(header, rows)


def _cells(line: str, is_tabbed: bool) -> list[str]:
    trimmed = line.rstrip(" \t")
    if is_tabbed and "\t" in trimmed:
        return [cell.strip(" ") for cell in trimmed.split("\t")]
    cells = _SPACES.split(trimmed.lstrip(" \t"))
    if len(cells) == 1 and line[0] in " \t":
        return ["", *cells]  # The word is a space.
    return cells


def _unquoted(cells: list[str], line: str) -> list[str]:
    is_all_quoted = line.startswith('"') and line.rstrip().endswith('"') and '"\t"' in line
    unquoted = []
    for cell in cells:
        is_short = len(cell) < _LONGEST_QUOTED_CELL
        if is_all_quoted or (is_short and _QUOTED_BY_SPREADSHEET.fullmatch(cell)):
            cell = cell[1:-1].replace('""', '"')
        unquoted.append(cell)
    return unquoted

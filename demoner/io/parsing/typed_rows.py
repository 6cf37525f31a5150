"""A term list's lines as cells.

A CSV parser would misread what people type by hand: a quote mark that is part of a term, or a
comma in a name. Here a quote mark is text, unless it wraps a whole cell as spreadsheets do.
"""

import re
from collections.abc import Callable, Sequence

from demoner.io.files import split_lines
from demoner.io.parsing.tables import Row

_DELIMITERS = "\t;,|"
_SAMPLE_LINES = 50
_MOST_LINES_IN_A_CELL = 20
_SPACES_BEFORE_TYPE = re.compile(r"(.*\S)( +)(\S+) *")
_TRAILING_COMMENT = re.compile(r" +#.*")

IsType = Callable[[str], bool]


def typed_rows(text: str, is_type: IsType) -> list[Row]:
    """`is_type` says whether a cell names one of the model's types."""
    lines = split_lines(text.rstrip("\x1a"))
    delimiter = _delimiter(lines, is_type)
    rows = []
    index = 0
    while index < len(lines):
        line = lines[index].lstrip("\ufeff")
        if '"' in line:
            line = _with_continuation(line, lines, index, delimiter, is_type)
            cells = _unquoted_cells(line, delimiter, is_type)
        else:
            cells = line.split(delimiter)
        if not line.startswith("```"):  # The list may have been copied from Markdown.
            rows.append(Row(index + 1, _tidied(cells, is_type)))
        index += line.count("\n") + 1
    return rows


def _delimiter(lines: Sequence[str], is_type: IsType) -> str:
    """The delimiter that sets a type apart on the most lines, or else occurs on the most."""
    sample = [line for line in lines if line.strip() and line[0] != "#"][:_SAMPLE_LINES]

    def evidence(delimiter: str) -> tuple[int, int]:
        rows = [line.split(delimiter) for line in sample if delimiter in line]
        with_type = sum(any(is_type(cell.strip('" ')) for cell in cells) for cells in rows)
        return with_type, len(rows)

    return max(_DELIMITERS, key=evidence)


def _with_continuation(
    line: str, lines: Sequence[str], index: int, delimiter: str, is_type: IsType
) -> str:
    """A quoted cell may hold line breaks, but no open quote swallows another entry."""
    joined = line
    for following in lines[index + 1 : index + _MOST_LINES_IN_A_CELL]:
        if joined.count('"') % 2 == 0:
            break
        joined += "\n" + following
    if joined == line or joined.count('"') % 2:
        return line
    cells = _unquoted_cells(joined, delimiter, is_type)
    broken = [cell for cell in cells if "\n" in cell]
    pieces = [piece for cell in broken for piece in re.split(f"[\n{delimiter}]", cell)]
    types = sum(is_type(cell) for cell in cells)
    if types != 1 or any(is_type(piece) or piece.count('"') % 2 for piece in pieces):
        return line
    return joined


def _unquoted_cells(line: str, delimiter: str, is_type: IsType) -> list[str]:
    # In a tab file a quoted cell never runs over a tab.
    inside = '(?:[^"\t]|"")*' if delimiter == "\t" else '(?:[^"]|"")*'
    mark = re.escape(delimiter)
    pattern = rf'(?:^|{mark})(?: *"(?P<quoted>{inside})" *(?={mark}|$)|(?P<bare>[^{mark}]*))'
    matches = list(re.finditer(pattern, " " + line))
    quotes_types = any(match["quoted"] and is_type(match["quoted"]) for match in matches)
    cells = []
    for match in matches:
        content = match["quoted"]
        if content is None:
            cells.append(match["bare"])
        elif delimiter != "\t" or quotes_types or re.search('[",;\n]', content):
            cells.append(content.replace('""', '"'))
        else:
            cells.append(f'"{content}"')  # No spreadsheet would have quoted this.
    return cells


def _tidied(cells: list[str], is_type: IsType) -> list[str]:
    """Without spaces around the cells, or a comment after the type."""
    cells = [cell.strip() for cell in cells]
    uncommented = _TRAILING_COMMENT.sub("", cells[-1])
    if len(cells) > 1 and uncommented != cells[-1] and is_type(uncommented):
        cells[-1] = uncommented
    # An editor may have turned the tab into spaces. After one space only a type in capitals is
    # told from a name's last word, as in "Jackie O" or "Missing Person".
    if len(cells) == 1 and (match := _SPACES_BEFORE_TYPE.fullmatch(cells[0])):
        term, spaces, name = match.groups()
        if is_type(name) and (len(spaces) > 1 or (len(name) > 1 and name.isupper())):
            return [term, name]
    return cells

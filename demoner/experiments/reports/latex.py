"""Tables that fit a two-column paper, with no package but booktabs.

Widths are estimates in ems of the table's font, and err on the wide side.
"""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from demoner.experiments.reports.tables import Best, Near, Table
from demoner.runtime.escaping import printable

_COLUMN_WIDTH = 21.5
_PAGE_WIDTH = 44.0
_GAP = 0.9
_NARROWEST_TEXT = 11.0  # A column wider than this may wrap its lines.
_MOST_LINES = 34
_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
}
# A long name up to a separator, or else 18 characters of it; a short word; or spaces.
_UNBROKEN_PIECE = re.compile(r"\S{12,}?[-/_,](?=\S)|\S{18}(?=\S)|\S+|\s+")
_MINUS_SIGN = re.compile(r"(?<!\S)-(?=\d)")
_MEANINGS = {
    Best: "The best is in bold.",
    Near: "Underlined figures are within the paired 95% interval of the best.",
}


def latex_table(table: Table, label: str) -> str:
    """One float, or several if the table has too many columns or rows for a page."""
    parts = [part for narrow in _by_columns(table) for part in _by_rows(narrow)]
    kinds = {type(cell) for row in table.rows for cell in row}
    legend = [meaning for kind, meaning in _MEANINGS.items() if kind in kinds]
    caption = " ".join([f"{table.title}.", *legend])
    floats = [_float(parts[0], caption, label, table.notes)]
    for number, part in enumerate(parts[1:], 2):
        floats.append(_float(part, f"{table.title} (continued).", f"{label}-{number}", []))
    return "\n".join(floats)


def _text(text: str) -> str:
    """Escaped, with places to break inside names too long for a narrow column."""
    latex = ""
    previous = " "
    for piece in _UNBROKEN_PIECE.findall(printable(text)):
        if not previous.isspace() and not piece.isspace():
            latex += r"\allowbreak{}"
        latex += piece.translate(str.maketrans(_ESCAPES))
        previous = piece
    return _MINUS_SIGN.sub("$-$", latex)


def _width(text: str) -> float:
    narrow = sum(character in " .,;:[]()iltfj" for character in text)
    medium = len(re.findall(r"[\da-eghkn-vx-z]", text))
    wide = len(text) - narrow - medium
    width = 0.35 * narrow + 0.54 * medium + 0.88 * wide
    is_bold = isinstance(text, Best)
    return 1.15 * width if is_bold else width


def _heading_lines(heading: str) -> list[str]:
    return textwrap.wrap(heading, 16) or [""]


def _widths(table: Table) -> list[float]:
    columns = zip(table.header, *table.rows, strict=True)
    return [max(map(_width, [*_heading_lines(heading), *cells])) for heading, *cells in columns]


def _fitted(table: Table) -> list[float]:
    """Each column's width on the page. The wide ones share what the others leave."""
    widths = _widths(table)
    least = [min(width, _NARROWEST_TEXT) for width in widths]
    spare = _PAGE_WIDTH - _total(least)
    wanted = sum(widths) - sum(least)
    if not wanted or spare >= wanted:
        return widths
    share = spare / wanted
    return [low + share * (full - low) for full, low in zip(widths, least, strict=True)]


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + _GAP * (len(widths) - 1)


def _by_columns(table: Table) -> Iterator[Table]:
    """Each part repeats the columns that name the row."""
    least = [min(width, _NARROWEST_TEXT) for width in _widths(table)]
    name_columns = list(range(table.text_columns))
    parts = [[*name_columns]]
    for index in range(table.text_columns, len(least)):
        if _total([least[column] for column in (*parts[-1], index)]) > _PAGE_WIDTH:
            parts.append([*name_columns])
        parts[-1].append(index)
    for columns in parts:
        header = [table.header[index] for index in columns]
        rows = [[row[index] for index in columns] for row in table.rows]
        filled = [row for row in rows if any(row[table.text_columns :])]
        yield Table(table.title, header, filled, text_columns=table.text_columns)


def _by_rows(table: Table) -> Iterator[Table]:
    fitted = _fitted(table)
    start = lines = 0
    for index, row in enumerate(table.rows):
        fullness = max(_width(cell) / room for cell, room in zip(row, fitted, strict=True))
        # Wrapped lines end short of the column's edge, so they need half as much again.
        height = 1 if fullness <= 1 else math.ceil(1.5 * fullness)
        if lines + height > _MOST_LINES and index > start:
            yield replace(table, rows=table.rows[start:index])
            start, lines = index, 0
        lines += height
    yield replace(table, rows=table.rows[start:])


def _float(table: Table, caption: str, label: str, notes: Sequence[str]) -> str:
    widths = _widths(table)
    fitted = _fitted(table)
    wraps = [room < width for room, width in zip(fitted, widths, strict=True)]
    columns = ""
    for index, room in enumerate(fitted):
        if wraps[index]:
            columns += f"p{{{room:.1f}em}}"
        else:
            columns += "l" if index < table.text_columns else "r"

    def line(cells: Sequence[str]) -> str:
        aligned = [
            rf"\raggedright {cell}" if wrap else cell
            for wrap, cell in zip(wraps, cells, strict=True)
        ]
        # \raggedright redefines the usual end of a row.
        ending = r"\tabularnewline" if wraps[-1] else r"\\"
        return f"{' & '.join(aligned)} {ending}"

    kind = "table" if _total(widths) <= _COLUMN_WIDTH else "table*"
    lines = [
        rf"\begin{{{kind}}}[tp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        r"\toprule",
        line([_heading(heading) for heading in table.header]),
        r"\midrule",
        *(line([_cell(cell) for cell in row]) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if notes:
        lines += [r"\par\smallskip{\footnotesize\raggedright", *map(_note, notes), "}"]
    lines += [r"\sloppy", rf"\caption{{{_text(caption)}}}", rf"\label{{{label}}}"]
    return "\n".join([*lines, rf"\end{{{kind}}}", ""])


def _note(text: str) -> str:
    return _text(text) + r"\par"


def _heading(heading: str) -> str:
    lines = [_text(line) for line in _heading_lines(heading)]
    return lines[0] if len(lines) == 1 else r"\shortstack[r]{" + r"\\".join(lines) + "}"


def _cell(cell: str) -> str:
    command = {Best: "textbf", Near: "underline"}.get(type(cell))
    return rf"\{command}{{{_text(cell)}}}" if command else _text(cell)

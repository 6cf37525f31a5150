"""Tables that fit a two-column paper, with no package but booktabs.

Widths are estimates in ems of the table's font, and err on the wide side.
"""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence

from demoner.experiments.reports.tables import Best, Near, Table
from demoner.runtime.escaping import printable

_COLUMN, _PAGE, _GAP = 21.5, 44.0, 0.9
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
_MEANINGS = {
    Best: "The best is in bold.",
    Near: "Underlined figures are within the paired 95% interval of the best.",
}


def latex_table(table: Table, label: str) -> str:
    """One float, or several if the table has too many columns or rows for a page."""
    parts = [part for narrow in _by_columns(table) for part in _by_rows(narrow)]
    kinds = {type(cell) for row in table.rows for cell in row}
    caption = " ".join([f"{table.title}.", *(said for k, said in _MEANINGS.items() if k in kinds)])
    floats = [_float(parts[0], caption, label, table.notes)]
    for number, part in enumerate(parts[1:], 2):
        floats.append(_float(part, f"{table.title} (continued).", f"{label}-{number}", []))
    return "\n".join(floats)


def _text(text: str) -> str:
    """Escaped, with places to break inside names too long for a narrow column."""
    pieces = re.findall(r"\S{12,}?[-/_,](?=\S)|\S{18}(?=\S)|\S+|\s+", printable(text))
    escaped = [piece.translate(str.maketrans(_ESCAPES)) for piece in pieces]
    joined = re.sub(r"(?<=\S)\0(?=\S)", r"\\allowbreak{}", "\0".join(escaped)).replace("\0", "")
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", joined)


def _width(text: str) -> float:
    narrow, usual = (
        sum(c in " .,;:[]()iltfj" for c in text),
        len(re.findall(r"[\da-eghkn-vx-z]", text)),
    )
    return (0.35 * narrow + 0.54 * usual + 0.88 * (len(text) - narrow - usual)) * (
        1.15 if isinstance(text, Best) else 1
    )


def _heading_lines(heading: str) -> list[str]:
    return textwrap.wrap(heading, 16) or [""]


def _widths(table: Table) -> list[float]:
    columns = zip(table.header, *table.rows, strict=True)
    return [max(map(_width, [*_heading_lines(heading), *cells])) for heading, *cells in columns]


def _fitted(table: Table) -> list[float]:
    """Each column's width on the page. The wide ones share what the others leave."""
    widths = _widths(table)
    least = [min(width, _NARROWEST_TEXT) for width in widths]
    spare, wanted = _PAGE - _total(least), sum(widths) - sum(least)
    share = min(1, spare / wanted) if wanted else 1
    return [a if share == 1 else b + share * (a - b) for a, b in zip(widths, least, strict=True)]


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + _GAP * (len(widths) - 1)


def _by_columns(table: Table) -> Iterator[Table]:
    """Each part repeats the columns that name the row."""
    least = [min(width, _NARROWEST_TEXT) for width in _widths(table)]
    names = list(range(table.text_columns))
    parts = [[*names]]
    for index in range(table.text_columns, len(least)):
        if _total([least[column] for column in (*parts[-1], index)]) > _PAGE:
            parts.append([*names])
        parts[-1].append(index)
    for part in parts:
        header, *rows = ([line[index] for index in part] for line in (table.header, *table.rows))
        rows = [row for row in rows if any(row[table.text_columns :])]
        yield Table(table.title, header, rows, text_columns=table.text_columns)


def _by_rows(table: Table) -> Iterator[Table]:
    fitted, start, lines = _fitted(table), 0, 0
    for index, row in enumerate(table.rows):
        shares = [_width(cell) / room for cell, room in zip(row, fitted, strict=True)]
        height = 1 if max(shares) <= 1 else math.ceil(1.5 * max(shares))  # Lines end short.
        if (lines := lines + height) > _MOST_LINES and index > start:
            yield Table(table.title, table.header, table.rows[start:index], [], table.text_columns)
            start, lines = index, height
    yield Table(table.title, table.header, table.rows[start:], [], table.text_columns)


def _float(table: Table, caption: str, label: str, notes: Sequence[str]) -> str:
    widths, fitted = _widths(table), _fitted(table)
    wraps = [room < width for room, width in zip(fitted, widths, strict=True)]
    columns = "".join(
        f"p{{{room:.1f}em}}" if wraps[index] else "l" if index < table.text_columns else "r"
        for index, room in enumerate(fitted)
    )

    def line(cells: Sequence[str]) -> str:
        aligned = (r"\raggedright " * wrap + cell for wrap, cell in zip(wraps, cells, strict=True))
        return " & ".join(aligned) + (r" \tabularnewline" if wraps[-1] else r" \\")

    kind = "table" if _total(widths) <= _COLUMN else "table*"
    lines = [rf"\begin{{{kind}}}[tp]", r"\centering\small\setlength{\tabcolsep}{4pt}"]
    lines += [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule"]
    lines += [line(list(map(_heading, table.header))), r"\midrule"]
    lines += [line(list(map(_cell, row))) for row in table.rows]
    lines += [r"\bottomrule", r"\end{tabular}"]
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

"""Spreadsheets."""

import io
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from demoner.io.files import InputFile
from demoner.io.reading import Reading

# Zip, for .xlsx and .ods, and the container of the older .xls.
SHEET_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_spreadsheet(file: InputFile) -> bool:
    return file.head.startswith(SHEET_MAGIC)


def sheet_cells(file: InputFile, reading: Reading) -> list[list[str]]:
    """The rows of the first sheet that the user can see."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content()))
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        if not visible:
            raise reading.error("", "the spreadsheet has no visible sheet of cells")
        rows = book.get_sheet_by_name(visible[0]).to_python(skip_empty_area=False)
    except CalamineError:
        raise reading.error("", "not a text file or a spreadsheet; unpack it") from None
    reading.found("a spreadsheet")
    if len(visible) > 1:
        reading.note(f"read only the sheet {visible[0]!r}, the first of {len(visible)}")
    return [[_as_shown(cell) for cell in row] for row in rows]


def _as_shown(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)

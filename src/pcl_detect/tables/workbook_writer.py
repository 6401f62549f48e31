"""Writing an Excel workbook in which text stays text."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from pcl_detect.core.errors import PclError
from pcl_detect.tables.cells import Scored, as_text, lines_of
from pcl_detect.tables.table import Table

# Excel's own limits.
_LONGEST_CELL = 32_767
_MOST_ROWS = 1_048_576
# XML cannot hold these, so a workbook spells them _xHHHH_, and likewise the _ of such a spelling.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# In characters, the unit of a column's width.
_WIDEST_COLUMN = 80
_MARGIN = 3


@dataclass(frozen=True)
class SheetLayout:
    """For a sheet that people read through: columns fit their cells, and long text wraps."""

    hidden: tuple[str, ...] = ()


def write_xlsx(path: Path, table: Table, scored: Scored, layout: SheetLayout | None = None) -> None:
    write_workbook(path, lines_of(table, scored, _for_workbook), layout)


def _for_workbook(cell: object) -> object:
    """Numbers and dates stay what they are, unless Excel would round them or cannot hold them."""
    if cell is None or (isinstance(cell, int | float) and abs(cell) < 10**15):
        return cell
    if isinstance(cell, datetime.date) and cell.year > 1900 and not getattr(cell, "tzinfo", None):
        return cell
    return as_text(cell)


def write_workbook(
    path: Path, rows: Iterable[list[Any]], layout: SheetLayout | None = None
) -> None:
    """The first row is the header."""
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.freeze_panes = "A2"
    wrapped = Alignment(wrap_text=True) if layout else None
    if layout:
        _fit_columns(sheet, rows := list(rows), layout)
    try:
        for number, values in enumerate(rows, start=1):
            if number > _MOST_ROWS:
                raise PclError(f"A workbook holds at most {_MOST_ROWS:,} rows. Write CSV instead.")
            sheet.append(
                [_text(sheet, number, v, wrapped) if isinstance(v, str) else v for v in values]
            )
    finally:
        # Only saving closes and removes the sheet's temporary file.
        workbook.save(path)


def _fit_columns(sheet: Any, rows: list[list[Any]], layout: SheetLayout) -> None:
    for number, cells in enumerate(zip(*rows, strict=True), start=1):
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width = min(max(len(str(cell)) for cell in cells) + _MARGIN, _WIDEST_COLUMN)
        column.hidden = cells[0] in layout.hidden


def _text(sheet: Any, number: int, text: str, alignment: Any) -> Any:
    escaped = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(escaped) > _LONGEST_CELL:
        raise PclError(
            f"Row {number} of the workbook would have a cell past Excel's limit of "
            f"{_LONGEST_CELL:,} characters. Write CSV instead."
        )
    cell = WriteOnlyCell(sheet, escaped)
    # Left to itself, openpyxl takes "=1+1" for a formula and "#N/A" for an error.
    cell.data_type = "s"
    if alignment:
        cell.alignment = alignment
    return cell

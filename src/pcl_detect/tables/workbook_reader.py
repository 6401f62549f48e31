"""Tables in Excel workbooks."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from pcl_detect.core.errors import PclError, warn
from pcl_detect.core.limits import LARGEST_WORKBOOK
from pcl_detect.tables.table import (
    HEADER_SEARCH_ROWS,
    Cells,
    ErrorCell,
    Table,
    Warn,
    damage_named,
    header_place,
    table_below_header,
)
from pcl_detect.tables.workbook_styles import load_unstyled


def read_workbook(
    name: str,
    file: BinaryIO,
    wanted: str,
    sheet: str | None,
    header_row: int | None = None,
    warn: Warn = warn,
) -> Table:
    with damage_named(name, "an xlsx workbook"):
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > LARGEST_WORKBOOK:
            raise PclError(
                f"{name} unpacks to more than the limit of {LARGEST_WORKBOOK:,} bytes. "
                "Save it as CSV."
            )
        chosen = _choose_sheet(name, _sheets(file, results=True), wanted, sheet, header_row)

    def as_typed() -> Iterator[tuple[int, Any]]:
        same = next(each for each in _sheets(file, results=False) if each.title == chosen.title)
        yield from enumerate(same.iter_rows(), start=1)

    def rows() -> Iterator[tuple[int, Cells]]:
        # Only a second reading tells an empty cell from a formula that was never calculated.
        typed, warned = as_typed(), False
        with damage_named(name, "an xlsx workbook"):
            for number, cells in enumerate(chosen.iter_rows(), start=1):
                empty = [
                    place
                    for place, cell in enumerate(cells)
                    if cell is not EMPTY_CELL and cell.value is None and cell.data_type == "n"
                ]
                if empty and not warned:
                    formulas = next(row for at, row in typed if at == number)
                    if warned := any(formulas[place].data_type == "f" for place in empty):
                        warn(
                            f"{name}, row {number}: a formula has no stored result, and such "
                            "cells are read as empty. Open the workbook in a spreadsheet program "
                            "and save it again."
                        )
                yield number, [_value(cell) for cell in cells]

    return table_below_header(name, rows(), wanted, header_row, warn)


def _sheets(file: BinaryIO, *, results: bool) -> list[Any]:
    # openpyxl warns of styles and extensions that it leaves out, none of which holds a cell.
    with warnings.catch_warnings(action="ignore"):
        book = load_unstyled(file, results=results)
    for sheet in book.worksheets:
        # Some programs record a wrong size, which would cut the sheet short.
        sheet.reset_dimensions()
    return list(book.worksheets)


def _choose_sheet(
    name: str, sheets: list[Any], wanted: str, title: str | None, header_row: int | None
) -> Any:
    if title is None and header_row == 0:
        fitting = [sheet for sheet in sheets if any(sheet.iter_rows())] or sheets[:1]
    elif title is None:
        span = (header_row or 1, header_row or HEADER_SEARCH_ROWS)
        fitting = [
            sheet
            for sheet in sheets
            if header_place(list(sheet.iter_rows(*span, values_only=True)), wanted) is not None
        ] or sheets[:1]
    else:
        fitting = [sheet for sheet in sheets if sheet.title.casefold() == title.casefold()]
    if len(fitting) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in fitting or sheets)
        raise PclError(f"{name}: choose one of the sheets {titles} with --sheet (or corpus.sheet).")
    return fitting[0]


def _value(cell: Any) -> object:
    """The cell as the sheet shows it, where that is not its value: 007, or a date with no time."""
    value = cell.value
    if cell.data_type == "e" and value:
        return ErrorCell(value)
    if isinstance(value, str) and "_x" in value:
        # Excel stores a carriage return as _x000D_.
        return unescape(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value

"""Tables in Parquet files and Excel workbooks."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from pcl_detect.errors import PclError, first_line
from pcl_detect.limits import LARGEST_WORKBOOK
from pcl_detect.tables.table import (
    HEADER_SEARCH_ROWS,
    Cells,
    Row,
    Table,
    header_place,
    table_below_header,
)


@contextmanager
def _reading(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, zipfile.BadZipFile, OSError, KeyError, SyntaxError) as error:
        raise PclError(f"{name} is damaged, or is not {kind}: {first_line(error)}") from error


def read_parquet(name: str, file: BinaryIO) -> Table:
    with _reading(name, "Parquet"):
        source = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)

    def rows() -> Iterator[Row]:
        with _reading(name, "Parquet"):
            for batch in source.iter_batches(batch_size=512):
                yield from batch.to_pylist()

    schema = source.schema_arrow
    return Table(name, schema.names, enumerate(rows(), start=1), schema)


def read_workbook(name: str, file: BinaryIO, wanted: str, sheet: str | None) -> Table:
    import openpyxl

    with _reading(name, "an xlsx workbook"):
        if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > LARGEST_WORKBOOK:
            raise PclError(
                f"{name} unpacks to more than the limit of {LARGEST_WORKBOOK:,} bytes. "
                "Save it as CSV."
            )
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        for each in sheets:
            # Some programs record a wrong size, which would cut the sheet short.
            each.reset_dimensions()
        chosen = _choose_sheet(name, sheets, wanted, sheet)

    def rows() -> Iterator[Cells]:
        with _reading(name, "an xlsx workbook"):
            for cells in chosen.iter_rows():
                yield [_value(cell) for cell in cells]

    return table_below_header(name, enumerate(rows(), start=1), wanted)


def _choose_sheet(name: str, sheets: list[Any], wanted: str, title: str | None) -> Any:
    if title is None:
        fitting = [
            sheet
            for sheet in sheets
            if header_place(list(sheet.iter_rows(1, HEADER_SEARCH_ROWS, values_only=True)), wanted)
            is not None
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
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value

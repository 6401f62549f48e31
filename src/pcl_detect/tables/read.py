"""Opening a user's table, whatever its format."""

import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import BinaryIO

from pcl_detect.core.errors import PclError, note
from pcl_detect.core.limits import LONGEST_TEXT
from pcl_detect.core.output import STANDARD_STREAM
from pcl_detect.tables.delimited import read_delimited
from pcl_detect.tables.json_formats import read_json_table
from pcl_detect.tables.source import Source, format_of
from pcl_detect.tables.table import HEADER_SEARCH_ROWS, ErrorCell, Row, Table
from pcl_detect.tables.text_formats import guess_format, read_lines, text_lines

__all__ = ["FORMATS", "STANDARD_STREAM", "Source", "format_of", "open_table"]

FORMATS = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "txt")
# How R, pandas, databases and spreadsheets spell "no value".
_USUALLY_MISSING = {"NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "\\N"}


@contextmanager
def open_table(source: Source, wanted: str) -> Iterator[Table]:
    """`wanted` is a column that the table must have; it also tells the header from a title.

    Where `source` gives the header's row, an empty `wanted` opens a table of any columns.
    """
    with ExitStack() as stack:
        if source.parts:
            from pcl_detect.tables.parquet_reader import read_parquet_folder

            table = read_parquet_folder(source.path, source.parts)
        else:
            table = _read_file(source, stack.enter_context(source.open()), wanted)
        table.format, table.missing = table.format or str(source.kind), source.missing
        table.rows = _checked(source, table.rows, wanted and table.require(wanted))
        yield table


def _read_file(source: Source, file: BinaryIO, wanted: str) -> Table:
    name, kind = source.name, source.kind
    if kind not in (*FORMATS, None):
        raise PclError(
            f"{name}: cannot read the format {kind!r}. Use one of {', '.join(FORMATS)}, "
            "as the file's suffix or with --input-format."
        )
    if source.path == STANDARD_STREAM and kind in ("parquet", "xlsx"):
        raise PclError(f"{kind} cannot be read from standard input. Name the file.")
    # pyarrow and openpyxl are slow to import, and the light install lacks the first.
    if kind == "parquet":
        from pcl_detect.tables.parquet_reader import read_parquet

        return read_parquet(name, file)
    if kind == "xlsx":
        from pcl_detect.tables.workbook_reader import read_workbook

        return read_workbook(name, file, wanted, source.sheet, source.header_row, source.warn)
    lines = text_lines(name, file, source.encoding)
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    lines = chain(top, lines)
    if kind is None:
        kind = "csv" if source.header_row is not None else guess_format(top, wanted)
        note(f"Reading {name} as {kind}; --input-format overrides that.")
    if kind == "jsonl":
        table = read_json_table(source, lines, wanted)
    elif kind == "txt":
        table = read_lines(source, top, lines, wanted)
    else:
        table = read_delimited(source, lines, wanted, "\t" if kind == "tsv" else ",")
    table.format = kind
    return table


def _checked(
    source: Source, rows: Iterator[tuple[int, Row]], column: str
) -> Iterator[tuple[int, Row]]:
    doubtful = _USUALLY_MISSING.difference(source.missing)
    for number, row in rows:
        if any(isinstance(cell, str) and len(cell) > LONGEST_TEXT for cell in row.values()):
            raise PclError(
                f"{source.name}, row {number}: a cell is past the limit of {LONGEST_TEXT:,} "
                "characters."
            )
        cell = row.get(column)
        if isinstance(cell, str) and cell in doubtful and not isinstance(cell, ErrorCell):
            doubtful.remove(cell)
            source.warn(
                f"{source.name}, row {number}: {cell} is read as text. If it means that there is "
                f"none, use --missing {shlex.quote(cell)} (or corpus.missing)."
            )
        yield number, row

"""Opening a user's table, whatever its format."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from pcl_detect.errors import PclError
from pcl_detect.limits import LARGEST_FILE, LONGEST_TEXT
from pcl_detect.tables import text_formats
from pcl_detect.tables.binary_formats import read_parquet, read_workbook
from pcl_detect.tables.table import HEADER_SEARCH_ROWS, Row, Table

STANDARD_STREAM = Path("-")
FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx", "txt")
_OTHER_SUFFIXES = {"ndjson": "jsonl", "json": "jsonl", "pq": "parquet", "tab": "tsv", "md": "txt"}


@dataclass(frozen=True)
class Source:
    path: Path
    encoding: str = "utf-8"
    # Without one, the file's suffix decides; standard input is judged by its first lines.
    format: str | None = None
    sheet: str | None = None

    @property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_STREAM else str(self.path)


def format_of(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    return _OTHER_SUFFIXES.get(suffix, suffix)


@contextmanager
def open_table(source: Source, wanted: str) -> Iterator[Table]:
    """`wanted` is a column that the table must have; it also tells the header from a title."""
    piped = source.path == STANDARD_STREAM
    if not piped and (source.path.is_dir() or not source.path.exists()):
        raise PclError(f"{source.path}: no such file.")
    if not piped and source.path.stat().st_size > LARGEST_FILE:
        raise PclError(f"{source.path} is past the limit of {LARGEST_FILE:,} bytes. Split it.")
    kind = source.format or (None if piped else format_of(source.path) or None)
    if kind not in (*FORMATS, None):
        raise PclError(
            f"{source.name}: cannot read the format {kind!r}. Use one of {', '.join(FORMATS)}, "
            "as the file's suffix or with --input-format."
        )
    if piped and kind in ("parquet", "xlsx"):
        raise PclError(f"{kind} cannot be read from standard input. Name the file.")
    with nullcontext(sys.stdin.buffer) if piped else source.path.open("rb") as file:
        if kind == "parquet":
            table = read_parquet(source.name, file)
        elif kind == "xlsx":
            table = read_workbook(source.name, file, wanted, source.sheet)
        else:
            table = _read_text(source, text_lines(source, file), kind, wanted)
        table.require(wanted)
        table.rows = _within_limit(table.name, table.rows)
        yield table


def text_lines(source: Source, file: BinaryIO) -> Iterator[str]:
    try:
        text = io.TextIOWrapper(file, source.encoding, newline="")
    except LookupError as error:
        raise PclError(f"{source.encoding!r} is not a known text encoding.") from error
    return text_formats.checked_lines(source.name, text)


def _read_text(source: Source, lines: Iterator[str], kind: str | None, wanted: str) -> Table:
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    lines = chain(top, lines)
    if kind is None:
        kind = text_formats.guess_format(top, wanted)
        print(f"Reading {source.name} as {kind}; --input-format overrides that.", file=sys.stderr)
    if kind == "jsonl":
        return text_formats.read_json_lines(source.name, lines, wanted)
    if kind == "txt":
        return text_formats.read_paragraphs(source.name, lines, wanted)
    return text_formats.read_delimited(source.name, lines, wanted, "\t" if kind == "tsv" else ",")


def _within_limit(name: str, rows: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
    for number, row in rows:
        if any(isinstance(cell, str) and len(cell) > LONGEST_TEXT for cell in row.values()):
            raise PclError(
                f"{name}, row {number}: a cell is past the limit of {LONGEST_TEXT:,} characters."
            )
        yield number, row

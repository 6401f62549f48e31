"""Tables in text files: CSV and TSV, JSON Lines, and plain paragraphs."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

from pcl_detect.errors import PclError
from pcl_detect.limits import LONGEST_LINE, LONGEST_TEXT
from pcl_detect.tables.table import (
    HEADER_SEARCH_ROWS,
    Cells,
    Row,
    Table,
    header_place,
    same_name,
    table_below_header,
)

_SEPARATORS = ",;\t|"
_SEMEVAL_ROW = re.compile(r"[^\t]+\t@@\d+\t[^\t]*\t[^\t]*\t")
_SEMEVAL_COLUMNS = ("id", "article_id", "keyword", "country", "text", "grade")
# JSON Lines has no header, so the columns are the keys of this many rows.
_KEY_SEARCH_ROWS = 1000


def checked_lines(name: str, file: TextIO) -> Iterator[str]:
    advice = "Name its encoding with --encoding (or corpus.encoding), such as cp1252 or utf-16."
    try:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), start=1):
            if len(line) > LONGEST_LINE:
                raise PclError(
                    f"{name}, line {number}: longer than the limit of {LONGEST_LINE:,} characters."
                )
            if "\0" in line:
                raise PclError(
                    f"{name}, line {number} holds a NUL character, which text does not. {advice}"
                )
            yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError as error:
        raise PclError(f"{name} is not {file.encoding} text. {advice}") from error


def guess_format(top: list[str], wanted: str) -> str:
    """For standard input, from its first lines."""
    first = next((line.strip() for line in top if line.strip()), "")
    if re.match(r'\{\s*"', first):
        return "jsonl"
    return "csv" if _SEMEVAL_ROW.match(first) or _header(top, wanted, ",") else "txt"


def read_delimited(name: str, lines: Iterator[str], wanted: str, usual: str) -> Table:
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    lines = chain(top, lines)
    first = next((i for i, line in enumerate(top) if _SEMEVAL_ROW.match(line)), None)
    rows: Iterator[tuple[int, Cells]]
    if header := _header(top, wanted, usual):
        separator, line = header
        # Typed files put a space after each separator, before a quote too.
        spaced = 0 < line.count(separator) == line.count(separator + " ")
        rows = _records(name, lines, separator, spaced)
    elif first is not None:
        # The shared task's files have no header, and may open with a disclaimer.
        columns = list(_SEMEVAL_COLUMNS[: top[first].count("\t") + 1])
        rows = chain([(0, columns)], islice(_records(name, lines, "\t"), first, None))
    else:
        rows = _records(name, lines, max(usual + _SEPARATORS, key="".join(top[:1]).count))
    return table_below_header(name, rows, wanted)


def _header(top: list[str], wanted: str, usual: str) -> tuple[str, str] | None:
    """The separator and the line that make the widest header with the wanted column."""
    widths = {}
    for separator in dict.fromkeys(usual + _SEPARATORS):
        rows = [
            next(csv.reader([line[:LONGEST_TEXT]], delimiter=separator, skipinitialspace=True), [])
            for line in top
        ]
        if (place := header_place(rows, wanted)) is not None:
            widths[separator, top[place]] = len(rows[place])
    return max(widths, key=widths.__getitem__, default=None)


def _records(
    name: str, lines: Iterator[str], separator: str, spaced: bool = False
) -> Iterator[tuple[int, Cells]]:
    # Strict, or one stray quote would silently swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=spaced)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            problem = (
                f"a cell is past the limit of {LONGEST_TEXT:,} characters, or has an open quote"
            )
        else:
            problem = 'a cell that starts with " must end with one, with any inside it doubled'
        raise PclError(f"{name}, row {start}: {problem}.") from error


def read_json_lines(name: str, lines: Iterator[str], wanted: str) -> Table:
    rows = (
        (number, _json_row(name, number, line))
        for number, line in enumerate(lines, start=1)
        if line.strip()
    )
    top = list(islice(rows, _KEY_SEARCH_ROWS))
    columns = list(dict.fromkeys(key for _, row in top for key in row))
    spellings = [column for column in columns if same_name(column, wanted)]
    if any(0 < sum(key in row for key in spellings) < len(spellings) for _, row in top):
        raise PclError(f"{name}: rows spell one key as {' and '.join(map(repr, spellings))}.")
    return Table(name, columns, chain(top, rows))


def _json_row(name: str, number: int, line: str) -> Row:
    try:
        row: Any = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise PclError(f"{name}, line {number}: not one JSON object per line ({error}).") from error
    if not isinstance(row, dict):
        raise PclError(f"{name}, line {number}: not one JSON object per line.")
    return row


def read_paragraphs(name: str, lines: Iterator[str], column: str) -> Table:
    """Blank lines divide paragraphs."""

    def paragraphs() -> Iterator[tuple[int, Row]]:
        paragraph: list[str] = []
        size = 0
        for number, line in enumerate(chain(lines, [""]), start=1):
            if line.strip():
                paragraph.append(line.rstrip("\r\n"))
                if (size := size + len(line)) > LONGEST_TEXT + 2:
                    raise PclError(
                        f"{name}, line {number}: a paragraph is longer than the limit of "
                        f"{LONGEST_TEXT:,} characters. Blank lines divide paragraphs."
                    )
            elif paragraph:
                yield number - len(paragraph), {column: "\n".join(paragraph)}
                paragraph, size = [], 0

    return Table(name, [column], paragraphs())

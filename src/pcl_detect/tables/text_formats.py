"""Text files: their lines, and the format that they seem to have."""

import io
import re
from collections.abc import Iterator
from itertools import count
from typing import BinaryIO

from pcl_detect.core.encodings import is_utf8
from pcl_detect.core.errors import PclError
from pcl_detect.core.limits import LARGEST_JSON, LONGEST_LINE
from pcl_detect.tables.delimited import even_separator, has_header
from pcl_detect.tables.source import Source
from pcl_detect.tables.table import Table

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def text_lines(name: str, file: BinaryIO, encoding: str) -> Iterator[str]:
    """Each with its own line end, since a quoted cell may hold one."""
    try:
        text = io.TextIOWrapper(file, "utf-8-sig" if is_utf8(encoding) else encoding, newline="")
    except LookupError as error:
        raise PclError(f"{encoding!r} is not a known text encoding.") from error
    advice = "Name its encoding with --encoding (or corpus.encoding), such as cp1252 or utf-16."
    try:
        for number in count(1):
            if not (line := text.readline((limit := LONGEST_LINE) + 1)):
                return
            # Most programs write a whole JSON file on one line.
            if number == 1 and len(line) > limit and line[-1] != "\n" and _JSON_START.match(line):
                line += text.readline((limit := LARGEST_JSON) + 1 - len(line))
            if len(line) > limit:
                raise PclError(
                    f"{name}, line {number}: longer than the limit of {limit:,} characters."
                )
            if "\0" in line:
                raise PclError(
                    f"{name}, line {number} holds a NUL character, which text does not. {advice}"
                )
            yield line
    except UnicodeError as error:
        raise PclError(f"{name} is not {encoding} text. {advice}") from error


def guess_format(top: list[str], wanted: str) -> str:
    """For standard input, from its first lines."""
    if _JSON_START.match("".join(top)):
        return "jsonl"
    # A table that lacks the column is refused later, which beats scoring it as one paragraph.
    names_a_column = wanted != "text" and len(top) > 1 and all(line.strip() for line in top[:2])
    return "csv" if has_header(top, wanted) or even_separator(top) or names_a_column else "txt"


def read_lines(source: Source, top: list[str], lines: Iterator[str], column: str) -> Table:
    """A row for each line, as blank ones may divide paragraphs. `top` is the first of `lines`."""
    name = source.name
    if separator := even_separator(top):
        kind = "tsv" if separator == "\t" else "csv"
        source.warn(
            f"{name} is read as plain text, but looks like a table. Try --input-format {kind}."
        )
    return Table(name, [column], enumerate(({column: line.rstrip("\r\n")} for line in lines), 1))

"""Text files: their lines, the format that they seem to have, and plain paragraphs."""

import re
from collections.abc import Iterator
from itertools import chain, count
from typing import TextIO

from pcl_detect.core.errors import PclError
from pcl_detect.core.limits import LARGEST_JSON, LONGEST_LINE, LONGEST_TEXT
from pcl_detect.tables.delimited import even_separator, has_header
from pcl_detect.tables.source import Source
from pcl_detect.tables.table import Row, Table

_JSON_START = re.compile(r'\ufeff?\s*(\[\s*)?\{\s*"')


def checked_lines(name: str, file: TextIO) -> Iterator[str]:
    advice = "Name its encoding with --encoding (or corpus.encoding), such as cp1252 or utf-16."
    try:
        for number in count(1):
            if not (line := file.readline((limit := LONGEST_LINE) + 1)):
                return
            # Most programs write a whole JSON file on one line.
            if number == 1 and len(line) > limit and line[-1] != "\n" and _JSON_START.match(line):
                line += file.readline((limit := LARGEST_JSON) + 1 - len(line))
            if len(line) > limit:
                raise PclError(
                    f"{name}, line {number}: longer than the limit of {limit:,} characters."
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
    if _JSON_START.match("".join(top)):
        return "jsonl"
    # A table that lacks the column is refused later, which beats scoring it as one paragraph.
    names_a_column = wanted != "text" and len(top) > 1 and all(line.strip() for line in top[:2])
    return "csv" if has_header(top, wanted) or even_separator(top) or names_a_column else "txt"


def read_paragraphs(source: Source, top: list[str], lines: Iterator[str], column: str) -> Table:
    """Blank lines divide paragraphs. `top` is the first of `lines`."""
    name = source.name
    if separator := even_separator(top):
        kind = "tsv" if separator == "\t" else "csv"
        source.warn(
            f"{name} is read as plain text, but looks like a table. Try --input-format {kind}."
        )
    if source.by_line:
        numbered = ((n, line.rstrip("\r\n")) for n, line in enumerate(lines, start=1))
        return Table(name, [column], ((n, {column: line}) for n, line in numbered if line.strip()))

    def paragraphs() -> Iterator[tuple[int, Row]]:
        paragraph: list[str] = []
        size = 0
        for number, line in enumerate(chain(lines, [""]), start=1):
            if line.strip():
                paragraph.append(line.rstrip("\r\n"))
                if (size := size + len(line)) > LONGEST_TEXT + 2:
                    raise PclError(
                        f"{name}, line {number}: a paragraph is longer than the limit of "
                        f"{LONGEST_TEXT:,} characters. Blank lines divide paragraphs; if each "
                        "line is one, use --split lines."
                    )
            elif paragraph:
                yield number - len(paragraph), {column: "\n".join(paragraph)}
                paragraph, size = [], 0

    return Table(name, [column], paragraphs())

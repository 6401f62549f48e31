"""A row for each paragraph or line of a text file, or with `--split` of a table's cell."""

import io
from collections.abc import Iterator
from copy import copy
from typing import Any, Literal

from pcl_detect.core.errors import PclError
from pcl_detect.documents import Paragraph, split_lines
from pcl_detect.documents.bullets import scored_words
from pcl_detect.tables.table import Row, Table

Split = Literal["paragraphs", "lines"]
_Rows = Iterator[tuple[int, Row]]


class ParagraphRow(dict[str, Any]):
    """Its cell has the text as written. What is scored is less, as it is for `pcl check`."""

    def __init__(self, cells: Row, paragraph: Paragraph) -> None:
        super().__init__(cells)
        self.scored_text = scored_words(paragraph)


def divide(table: Table, column: str, split: Split | None, counter: str) -> None:
    """With `split`, the new column `counter` numbers the pieces of each text."""
    if split and counter in table.columns:
        raise PclError(
            f"{table.name} already has a column {counter!r}. Give the new columns other names "
            "with --prefix, such as --prefix predicted_."
        )
    if table.format == "txt":
        pieces = _pieces_of_file(table.name, table.rows, column, split)
        table.rows = _counted(pieces, counter) if split else pieces
    elif split:
        table.rows = _pieces_of_cells(table, table.rows, column, split, counter)
    if split:
        table.columns = [*table.columns, counter]
        table.made |= {column: "string", counter: "int64"}


def _pieces_of_file(name: str, lines: _Rows, column: str, split: Split | None) -> _Rows:
    if split == "lines":
        return (line for line in lines if line[1][column].strip())
    paragraphs = split_lines((row[column] + "\n" for _, row in lines), name)
    return (
        (paragraph.place.number, ParagraphRow({column: paragraph.text}, paragraph))
        for paragraph in paragraphs
        if paragraph.text
    )


def _pieces_of_cells(table: Table, rows: _Rows, column: str, split: Split, counter: str) -> _Rows:
    """Each piece takes the text's place in a copy of its row. A row with no text stays as it is."""
    for number, row in rows:
        if not (found := pieces(table.prose(number, row, column), split)):
            row[counter] = None
            yield number, row
        for count, text in enumerate(found, start=1):
            # A copy, unlike a new dict, keeps a Parquet row's way back to its stored cells.
            piece = copy(row)
            piece.update({column: text, counter: count})
            yield number, piece


def pieces(text: str, split: Split) -> list[str]:
    if split == "lines":
        return [line for line in text.splitlines() if line.strip()]
    paragraphs = split_lines(io.StringIO(text, newline=""), "A cell")
    return [paragraph.text for paragraph in paragraphs if paragraph.text]


def _counted(rows: _Rows, counter: str) -> _Rows:
    for count, (number, row) in enumerate(rows, start=1):
        row[counter] = count
        yield number, row

"""`--split`: a row for each paragraph or line of a cell."""

from collections.abc import Iterator
from copy import copy
from itertools import groupby
from typing import Literal

from pcl_detect.core.errors import PclError
from pcl_detect.tables.table import Row, Table

Split = Literal["paragraphs", "lines"]


def pieces(text: str, split: Split) -> list[str]:
    """Blank lines divide paragraphs."""
    runs = [list(run) for filled, run in groupby(text.splitlines(), _is_filled) if filled]
    if split == "lines":
        return [line for run in runs for line in run]
    return ["\n".join(run) for run in runs]


def _is_filled(line: str) -> bool:
    return bool(line.strip())


def split_cells(table: Table, column: str, split: Split, counter: str) -> None:
    """Each piece takes the text's place in a copy of its row. A row with no text stays as it is."""
    if counter in table.columns:
        raise PclError(
            f"{table.name} already has a column {counter!r}. Give the new columns other names "
            "with --prefix, such as --prefix predicted_."
        )

    def rows(whole: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
        count = 0
        for number, row in whole:
            # A text file is one source, which its reader has divided already.
            count = count if table.format == "txt" else 0
            if not (found := pieces(table.prose(number, row, column), split)):
                row[counter] = None
                yield number, row
            for text in found:
                # A copy, unlike a new dict, keeps a Parquet row's way back to its stored cells.
                piece = copy(row)
                piece.update({column: text, counter: (count := count + 1)})
                yield number, piece

    table.rows, table.columns = rows(table.rows), [*table.columns, counter]
    table.made |= {column: "string", counter: "int64"}

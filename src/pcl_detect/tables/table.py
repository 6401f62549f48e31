"""A table being read: its columns now, its rows as they come."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from pcl_detect.errors import PclError

Row = dict[str, Any]
Cells = list[Any]

# How far down a header is looked for, below titles and notes.
HEADER_SEARCH_ROWS = 30


class MissingColumnError(PclError):
    pass


@dataclass
class Table:
    name: str
    columns: list[str]
    # Each row with its number in the file, for messages.
    rows: Iterator[tuple[int, Row]]
    # Parquet's own column types. Other formats' cells are text, or JSON's values.
    schema: pa.Schema | None = None

    def find(self, wanted: str) -> str | None:
        """The column of this name, in any letter case."""
        if wanted in self.columns:
            return wanted
        matches = [column for column in self.columns if same_name(column, wanted)]
        if len(matches) > 1:
            raise PclError(f"{self.name}: {wanted!r} could mean {' or '.join(map(repr, matches))}.")
        return next(iter(matches), None)

    def require(self, wanted: str) -> str:
        if (column := self.find(wanted)) is None:
            raise missing_column(self.name, wanted, self.columns)
        return column


def same_name(cell: object, wanted: str) -> bool:
    return _plain(cell_text(cell)) == _plain(wanted)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def cell_text(cell: object) -> str:
    return "" if cell is None or cell != cell else str(cell)


def is_blank(cells: Iterable[object]) -> bool:
    return not any(cell_text(cell).strip() for cell in cells)


def missing_column(name: str, wanted: str, columns: Sequence[object]) -> MissingColumnError:
    shown = ", ".join(repr(cell_text(column)[:40]) for column in columns[:20])
    found = f"Its columns are {shown}." if columns else "It is empty."
    return MissingColumnError(f"{name} has no column {wanted!r}. {found}")


def header_place(rows: Sequence[Cells], wanted: str) -> int | None:
    """The first row that names the wanted column, passing over a title that is only that word."""
    places = [i for i, row in enumerate(rows) if any(same_name(cell, wanted) for cell in row)]
    return next(iter([i for i in places if _filled(rows[i]) > 1] or places), None)


def _filled(cells: Cells) -> int:
    return sum(not is_blank([cell]) for cell in cells)


def table_below_header(name: str, rows: Iterator[tuple[int, Cells]], wanted: str) -> Table:
    """For CSV and workbooks: rows above the header are a title, and blank rows are not data."""
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    place = header_place([cells for _, cells in top], wanted)
    if place is None:
        raise missing_column(name, wanted, next((c for _, c in top if not is_blank(c)), []))
    if place and _filled(top[place - 1][1]) >= _filled(top[place][1]) > 1:
        raise MissingColumnError(
            f"{name}: {wanted!r} first appears in row {top[place][0]}, which could be the header "
            "or data. Remove the rows above the header, or name another column."
        )
    header = [cell_text(cell) for cell in top[place][1]]
    below = top[place + 1 :]
    # Spreadsheets pad rows with empty cells, which make a column only where they hold something.
    kept = [
        i
        for i, title in enumerate(header)
        if title.strip() or any(not is_blank(cells[i : i + 1]) for _, cells in below)
    ]
    columns = [header[i] if header[i].strip() else f"column_{i + 1}" for i in kept]
    if repeated := [column for column in columns if columns.count(column) > 1]:
        raise PclError(f"{name} has two columns named {repeated[0]!r}. Rename one.")

    def data() -> Iterator[tuple[int, Row]]:
        named = set(kept)
        for number, cells in chain(below, rows):
            if is_blank(cells) and not (len(header) == 1 and cells):
                continue
            if len(cells) != len(kept) or len(kept) != len(header):
                if not is_blank(cell for i, cell in enumerate(cells) if i not in named):
                    raise PclError(
                        f"{name}, row {number}: a cell has no column in the header. Name its "
                        "column, or put quotes around text that holds the separator."
                    )
                cells = [cells[i] if i < len(cells) else None for i in kept]
            yield number, dict(zip(columns, cells, strict=True))

    return Table(name, columns, data())

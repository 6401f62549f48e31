"""Rows and cells on their way into a file, whatever its format."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from pcl_detect.core.errors import PclError
from pcl_detect.tables.table import Row, Table

if TYPE_CHECKING:
    import pandas as pd

# Each chunk's rows, and the columns that a command adds to them.
Scored = Iterable[tuple[list[Row], "pd.DataFrame"]]


def lines_of(table: Table, scored: Scored, as_cell: Callable[[Any], object]) -> Iterator[list[Any]]:
    """The header, and then each row's own cells in the format's form, and the added ones."""
    for chunk, (rows, predictions) in enumerate(scored):
        if chunk == 0:
            yield list(map(as_cell, [*table.columns, *predictions.columns]))
        for own, added in zip(own_cells(table, rows), added_cells(predictions), strict=True):
            yield [*map(as_cell, own), *added]


def own_cells(table: Table, rows: list[Row]) -> Iterator[list[Any]]:
    columns = set(table.columns)
    for row in rows:
        if late := row.keys() - columns:
            raise PclError(
                f"{table.name}: the key {min(late)!r} first appears too far down to get a "
                "column. Write JSON Lines instead, or add the key to the first row."
            )
        yield [row.get(column) for column in table.columns]


def added_cells(predictions: "pd.DataFrame") -> list[list[Any]]:
    cells = predictions.to_numpy(object, copy=True)
    cells[predictions.isna().to_numpy()] = None
    return list(cells.tolist())


def as_json(value: object) -> str:
    return json.dumps(_finite(value), ensure_ascii=False, default=str)


def _finite(value: object) -> object:
    """JSON has no such numbers, so NaN becomes null, and an infinity becomes text."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    if isinstance(value, float) and math.isinf(value):
        return json.dumps(value)
    return None if value != value else value


def as_text(cell: object) -> str:
    if isinstance(cell, bool | list | dict):
        return as_json(cell)
    return "" if cell is None else str(cell)

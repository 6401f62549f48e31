"""Parquet's rows as Python values, with a way back to the cells as they were stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from pcl_detect.core.errors import PclError
from pcl_detect.tables.table import Row


class _StoredRow(dict[str, Any]):
    batch: pa.RecordBatch
    place: int


@dataclass(frozen=True)
class _OnlyInParquet:
    """Stands for a cell that Python cannot hold, and refuses to be written as text."""

    table: str
    column: str

    def __str__(self) -> str:
        raise PclError(
            f"{self.table}: the column {self.column!r} holds values that only Parquet can keep. "
            "Write a .parquet file, or convert the column to text."
        )


def rows_of(name: str, batch: pa.RecordBatch) -> Iterator[Row]:
    names = batch.schema.names
    columns = [_values(name, field, batch[field.name]) for field in batch.schema]
    for place, cells in enumerate(zip(*columns, strict=True)):
        row = _StoredRow(zip(names, cells, strict=True))
        row.batch, row.place = batch, place
        yield row


def _values(name: str, field: pa.Field, column: pa.Array) -> list[Any]:
    extension = getattr(field.type, "extension_name", None)
    extension = extension or (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    # pandas stores a period as a count since 1970, which would come out as that number.
    if extension != "pandas.period":
        try:
            return list(column.to_pylist())
        except (OverflowError, ValueError):
            pass
    return [_OnlyInParquet(name, field.name)] * len(column)


def original_cells(rows: list[Row], schema: pa.Schema) -> pa.Table:
    """A trip through Python would lose the order of categories, and dates past the year 9999."""
    runs: list[tuple[pa.RecordBatch, int, int]] = []
    for row in rows:
        if not isinstance(row, _StoredRow):
            return pa.Table.from_pylist(rows, schema)
        follows = runs and runs[-1][0] is row.batch and runs[-1][2] == row.place
        runs.append((row.batch, runs.pop()[1] if follows else row.place, row.place + 1))
    return pa.Table.from_batches([batch[start:end] for batch, start, end in runs], schema)

"""Writing scored rows as Parquet."""

from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pcl_detect.tables.cells import Scored, as_text, own_cells
from pcl_detect.tables.parquet_rows import original_cells
from pcl_detect.tables.table import Row, Table, encodable


def write_parquet(path: Path, table: Table, scored: Scored) -> None:
    """Only Parquet declares its types, so every other format's columns are written as text."""
    with ExitStack() as stack:
        writer = None
        for rows, predictions in scored:
            own = _arrow_table(table, rows)
            added = {name: pa.Array.from_pandas(cells) for name, cells in predictions.items()}
            fields = [pa.field(name, cells.type) for name, cells in added.items()]
            # Built at once, since a table with no columns of its own has no length to add to.
            schema = pa.schema([*own.schema, *fields], own.schema.metadata)
            chunk = pa.table([*own.columns, *added.values()], schema)
            writer = writer or stack.enter_context(pq.ParquetWriter(path, chunk.schema))
            writer.write_table(chunk)


def _arrow_table(table: Table, rows: list[Row]) -> pa.Table:
    stored = None if table.schema is None else original_cells(rows, table.schema)
    cells = list(own_cells(table, rows))
    fields, columns = [], []
    for place, name in enumerate(table.columns):
        if stored is not None and name not in table.made:
            fields.append(stored.field(name))
            columns.append(stored[name])
        else:
            kind = table.made.get(name, "string")
            values = [row[place] for row in cells]
            if kind == "string":
                values = [None if cell is None else encodable(as_text(cell)) for cell in values]
            fields.append(pa.field(encodable(name), kind))
            columns.append(pa.array(values, kind))
    return pa.table(columns, pa.schema(fields, None if stored is None else stored.schema.metadata))

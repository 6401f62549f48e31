"""Tables in Parquet files, and in folders of them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from pcl_detect.tables.parquet_rows import rows_of
from pcl_detect.tables.table import Row, Table, damage_named, require_distinct

_BATCH_ROWS = 512


def read_parquet(name: str, file: BinaryIO) -> Table:
    with damage_named(name, "Parquet"):
        source = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        return _arrow_table(name, source.schema_arrow, source.iter_batches(_BATCH_ROWS))


def read_parquet_folder(folder: Path, parts: list[Path]) -> Table:
    """One table in several files. Subfolders such as `year=2024` each add a column of text."""
    schemas = []
    for part in parts:
        with damage_named(str(part), "Parquet"):
            schemas.append(pq.read_schema(part))
        require_distinct(str(part), schemas[-1].names)
    subfolders = [name for part in parts for name in part.relative_to(folder).parent.parts]
    keys = dict.fromkeys(name.partition("=")[0] for name in subfolders if "=" in name)
    with damage_named(str(folder), "one Parquet table"):
        stored = pa.unify_schemas(schemas, promote_options="permissive")
        added = pa.schema((key, pa.string()) for key in keys if key not in stored.names)
        dataset = ds.dataset(
            list(map(str, parts)),
            pa.unify_schemas([stored, added]),
            partitioning=ds.HivePartitioning(added),
            partition_base_dir=str(folder),
        )
        batches = dataset.to_batches(batch_size=_BATCH_ROWS, fragment_readahead=1)
        return _arrow_table(str(folder), dataset.schema, batches)


def _arrow_table(name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Table:
    require_distinct(name, schema.names)

    def rows() -> Iterator[Row]:
        with damage_named(name, "Parquet"):
            for batch in batches:
                yield from rows_of(name, batch)

    return Table(name, schema.names, enumerate(rows(), start=1), schema)

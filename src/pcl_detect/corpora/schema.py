"""The one Parquet layout that every corpus is brought into.

pyarrow is imported where it is used: a card names its corpora's terms in the light install too.
"""

from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import whole
from pcl_detect.core.labels import LABELS, TASK_LABELS, Task
from pcl_detect.core.text import normalise, origins


def _arrow_schema() -> Any:
    """Labels, grades and spans are null in a corpus that has none."""
    import pyarrow as pa

    span = pa.struct([("start", pa.int32()), ("end", pa.int32()), ("label", pa.string())])
    texts = ("id", "text", "context", "group", "country", "split")
    return pa.schema(
        [
            *((name, pa.string()) for name in texts),
            *((name, pa.int8()) for name in (*LABELS, "grade")),
            ("spans", pa.list_(span)),
        ]
    )


def build_corpus(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """Bring a reader's rows into the schema: text is normalised, and its spans move with it."""
    import pyarrow as pa

    table = pa.Table.from_pylist(list(map(_normalised, rows)), _arrow_schema())
    corpus: pd.DataFrame = table.to_pandas()
    return corpus


def _normalised(row: dict[str, Any]) -> dict[str, Any]:
    row = {"context": "", "country": "", "group": row["id"], "split": "train", **row}
    if row.get("spans"):
        positions = origins(row["text"])
        row["spans"] = [
            span | {edge: bisect_left(positions, span[edge]) for edge in ("start", "end")}
            for span in row["spans"]
        ]
    return row | {"text": normalise(row["text"]), "context": normalise(row["context"])}


def write_corpus(corpus: pd.DataFrame, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(corpus, _arrow_schema(), preserve_index=False)
    with whole(path) as draft:
        pq.write_table(table.replace_schema_metadata(), draft)


def labels_for(task: Task, corpus: pd.DataFrame) -> list[str]:
    """The labels of `task` that this corpus has."""
    labels = [label for label in TASK_LABELS[task] if corpus[label].notna().all()]
    if not labels:
        raise PclError(f"task: this corpus has no labels for {task}. Use both or pcl.")
    return labels

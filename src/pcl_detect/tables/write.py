"""Writing scored rows as they come: the input's cells as they were, then the predictions."""

import csv
import datetime
import json
import math
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import CATEGORIES, PCL
from pcl_detect.tables.table import Row, Table, encodable
from pcl_detect.tables.workbook_writer import Layout, write_workbook

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Scored = Iterable[tuple[list[Row], "pd.DataFrame"]]

SEMEVAL_FILES = {"task1.txt": [PCL], "task2.txt": list(CATEGORIES)}
SUBMISSION = "submission.zip"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d+)*|\.\d+)([eE][+-]?\d+)?%?")


def write_csv(path: Path, table: Table, scored: Scored, separator: str = ",") -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        for chunk, (rows, predictions) in enumerate(scored):
            if chunk == 0:
                writer.writerow(map(_spreadsheet_safe, [*table.columns, *predictions.columns]))
            writer.writerows(
                [*(_spreadsheet_safe(_as_text(cell)) for cell in cells), *added]
                for cells, added in zip(_cells(table, rows), _values(predictions), strict=True)
            )


def write_json_lines(path: Path, _: Table, scored: Scored) -> None:
    # A lone surrogate cannot be UTF-8; its backslash form is also its JSON escape.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for rows, predictions in scored:
            names = predictions.columns.tolist()
            for row, added in zip(rows, _values(predictions), strict=True):
                file.write(_json(row | dict(zip(names, added, strict=True))) + "\n")


def write_parquet(path: Path, table: Table, scored: Scored) -> None:
    """Only Parquet declares its types, so every other format's columns are written as text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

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


def write_xlsx(path: Path, table: Table, scored: Scored, layout: Layout | None = None) -> None:
    def lines() -> Iterator[list[Any]]:
        for chunk, (rows, predictions) in enumerate(scored):
            if chunk == 0:
                yield [*table.columns, *predictions.columns]
            for cells, added in zip(_cells(table, rows), _values(predictions), strict=True):
                yield [*map(_for_workbook, cells), *added]

    write_workbook(path, lines(), layout)


def write_semeval(files: Mapping[str, Path], scored: Scored) -> None:
    """`files` says where each of `SEMEVAL_FILES` goes, and the `SUBMISSION` that packs them.

    The official format has no empty answer, so a row with no text is all zeros. In the shared
    task's data only PCL has categories, so a row that is not flagged gets none.
    """
    for _, predictions in scored:
        is_pcl = predictions[PCL].fillna(0) if PCL in predictions else 1
        for name, labels in SEMEVAL_FILES.items():
            if set(labels) <= set(predictions.columns):
                flags = predictions[labels].fillna(0).mul(is_pcl, axis="index")
                flags.to_csv(files[name], mode="a", header=False, index=False, lineterminator="\n")
    with zipfile.ZipFile(files[SUBMISSION], "w", zipfile.ZIP_DEFLATED) as archive:
        for name in SEMEVAL_FILES:
            if files[name].exists():
                archive.write(files[name], name)


WRITERS: dict[str, Callable[[Path, Table, Scored], None]] = {
    "csv": write_csv,
    "tsv": lambda path, table, scored: write_csv(path, table, scored, "\t"),
    "jsonl": write_json_lines,
    "parquet": write_parquet,
    "xlsx": write_xlsx,
}


def _arrow_table(table: Table, rows: list[Row]) -> "pa.Table":
    import pyarrow as pa

    from pcl_detect.tables.arrow_rows import original_cells

    stored = None if table.schema is None else original_cells(rows, table.schema)
    cells = list(_cells(table, rows))
    fields, columns = [], []
    for place, name in enumerate(table.columns):
        if stored is not None and name not in table.made:
            fields.append(stored.field(name))
            columns.append(stored[name])
        else:
            kind = table.made.get(name, "string")
            values = [row[place] for row in cells]
            if kind == "string":
                values = [None if cell is None else encodable(_as_text(cell)) for cell in values]
            fields.append(pa.field(encodable(name), kind))
            columns.append(pa.array(values, kind))
    return pa.table(columns, pa.schema(fields, None if stored is None else stored.schema.metadata))


def _cells(table: Table, rows: list[Row]) -> Iterator[list[Any]]:
    columns = set(table.columns)
    for row in rows:
        if late := row.keys() - columns:
            raise PclError(
                f"{table.name}: the key {min(late)!r} first appears too far down to get a "
                "column. Write JSON Lines instead, or add the key to the first row."
            )
        yield [row.get(column) for column in table.columns]


def _values(predictions: "pd.DataFrame") -> list[list[Any]]:
    return list(predictions.to_numpy(object, na_value=None).tolist())


def _json(value: object) -> str:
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


def _as_text(cell: object) -> str:
    if isinstance(cell, bool | list | dict):
        return _json(cell)
    return "" if cell is None else str(cell)


def _for_workbook(cell: object) -> object:
    """Numbers and dates stay what they are, unless Excel would round them or cannot hold them."""
    if cell is None or (isinstance(cell, int | float) and abs(cell) < 10**15):
        return cell
    if isinstance(cell, datetime.date) and cell.year > 1900 and not getattr(cell, "tzinfo", None):
        return cell
    return _as_text(cell)


def _spreadsheet_safe(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running the cell as a formula."""
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text.strip()):
        return f"'{text}"
    return text


def without_apostrophe(text: str) -> str:
    """The cell as it was before `write_csv` guarded it."""
    return text[1:] if _spreadsheet_safe(text[1:]) == text else text

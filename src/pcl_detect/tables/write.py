"""Writing scored rows as they come: the input's cells as they were, then the predictions."""

import csv
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from pcl_detect.core.labels import CATEGORIES, PCL
from pcl_detect.tables.cells import Scored, added_cells, as_json, as_text, lines_of
from pcl_detect.tables.table import Table

WRITTEN_FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx")
SEMEVAL_FILES = {"task1.txt": [PCL], "task2.txt": list(CATEGORIES)}
SUBMISSION = "submission.zip"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d+)*|\.\d+)([eE][+-]?\d+)?%?")


def write_table(path: Path, kind: str, table: Table, scored: Scored) -> None:
    """`kind` is one of `WRITTEN_FORMATS`."""
    # pyarrow and openpyxl are slow to import, and the light install lacks the first.
    if kind == "parquet":
        from pcl_detect.tables.parquet_writer import write_parquet

        write_parquet(path, table, scored)
    elif kind == "xlsx":
        from pcl_detect.tables.workbook_writer import write_xlsx

        write_xlsx(path, table, scored)
    elif kind == "jsonl":
        _write_json_lines(path, scored)
    else:
        _write_delimited(path, table, scored, "\t" if kind == "tsv" else ",")


def _write_delimited(path: Path, table: Table, scored: Scored, separator: str) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        lines = lines_of(table, scored, lambda cell: _spreadsheet_safe(as_text(cell)))
        csv.writer(file, delimiter=separator).writerows(lines)


def _write_json_lines(path: Path, scored: Scored) -> None:
    # A lone surrogate cannot be UTF-8; its backslash form is also its JSON escape.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for rows, predictions in scored:
            names = predictions.columns.tolist()
            for row, added in zip(rows, added_cells(predictions), strict=True):
                file.write(as_json(row | dict(zip(names, added, strict=True))) + "\n")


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


def _spreadsheet_safe(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running the cell as a formula."""
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text.strip()):
        return f"'{text}"
    return text


def without_apostrophe(text: str) -> str:
    """The cell as it was before `write_table` guarded it."""
    return text[1:] if _spreadsheet_safe(text[1:]) == text else text

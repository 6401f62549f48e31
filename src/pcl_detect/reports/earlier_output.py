"""Telling an earlier output, which may be replaced, from a file that somebody has worked on."""

import re
import zipfile
from collections.abc import Collection, Iterable
from pathlib import Path

from pcl_detect.core.errors import PclError
from pcl_detect.prevalence.archive import predicted_columns
from pcl_detect.prevalence.keys import KEY_COLUMN
from pcl_detect.tables.read import Source, format_of, open_table
from pcl_detect.tables.table import Table
from pcl_detect.tables.write import SEMEVAL_FILES, SUBMISSION

TABLE_FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx")
HOLDS_LABELS = "holds labels"
_FOREIGN = "is not an earlier output of pcl"
_LABEL_COLUMN = re.compile(r"(?<![a-z])(label|verdict)s?(?![a-z])", re.IGNORECASE)
# How the page of `pcl explain` and the plots of `pcl prevalence` begin.
_SIGNATURES = {
    "html": rb'<title>Patronizing language in |<meta name="generator" content="pcl',
    "png": rb"tEXtSoftware\0Matplotlib",
    "svg": rb"<dc:title>Matplotlib",
    "pdf": rb"\A%PDF-1\.4\n%\xac\xdc \xab\xba\n",
}
_SIGNATURE_BYTES = 2000


def reason_to_keep(file: Path, kind: str, copied: Collection[str] = ()) -> str | None:
    """Why a result in the format `kind` must not replace the file, as the rest of a sentence.

    `copied` are the columns that the result takes over from its input. Labels in those are copies.
    """
    if not file.is_file() or not file.stat().st_size:
        return None
    if kind in TABLE_FORMATS:
        try:
            return _reason_to_keep_table(file, kind, copied)
        except PclError:
            return _FOREIGN
    if kind == "semeval":
        return None if _is_submitted(file) else f"may hold labels, and {_FOREIGN}"
    if kind == "docx":
        return "is a Word file, which somebody may have worked in"
    with file.open("rb") as content:
        start = content.read(_SIGNATURE_BYTES)
    return None if kind in _SIGNATURES and re.search(_SIGNATURES[kind], start) else _FOREIGN


def labelled_columns(file: Path, kind: str) -> list[str]:
    """The columns of a table of ours that are named for labels, and are filled in."""
    with open_table(_as_written(file, kind), "") as table:
        return _filled(table, filter(_LABEL_COLUMN.search, table.columns))


def _as_written(file: Path, kind: str) -> Source:
    return Source(file, format=kind, header_row=1)


def _reason_to_keep_table(file: Path, kind: str, copied: Collection[str]) -> str | None:
    if kind == "xlsx" and _members(file, "xl/worksheets/sheet")[1:]:
        return "has sheets that pcl did not write"
    with open_table(_as_written(file, kind), "") as table:
        predicted = predicted_columns(table)
        if table.find(KEY_COLUMN) and not predicted:
            return "is a sample, and may hold labels"
        if not predicted and format_of(file) == kind and not any(table.rows):
            return None
    is_shares = "flag_rate" in table.columns
    if not is_shares and set(labelled_columns(file, kind)).difference(copied):
        return HOLDS_LABELS
    if not (predicted or is_shares):
        return _FOREIGN
    # Both kinds of result end in columns of ours, and people add theirs on the right.
    if (last := table.columns[-1]) not in (*predicted, *copied, "status", "disputed"):
        return f"has a column {last!r} that pcl did not write"
    return None


def _filled(table: Table, columns: Iterable[str]) -> list[str]:
    named = list(columns)
    empty = set(named)
    while empty and (row := next(table.rows, None)):
        empty = {column for column in empty if not table.text(row[1], column).strip()}
    return [column for column in named if column not in empty]


def _is_submitted(file: Path) -> bool:
    """Gold labels look just like our answers, but are not in the zip file beside them."""
    packed = file.with_name(SUBMISSION)
    names = _members(packed)
    if file == packed:
        return bool(names) and set(names) <= set(SEMEVAL_FILES)
    if file.name not in names:
        return False
    with zipfile.ZipFile(packed) as archive:
        return archive.read(file.name) == file.read_bytes()


def _members(path: Path, prefix: str = "") -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            return [name for name in archive.namelist() if name.startswith(prefix)]
    except (OSError, zipfile.BadZipFile):
        return []

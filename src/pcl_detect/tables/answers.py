"""Labels to be scored: the shared task's files, or the label columns of a table."""

import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from pcl_detect.errors import PclError
from pcl_detect.labels import CATEGORIES, PCL, score_column
from pcl_detect.tables.flags import read_flag
from pcl_detect.tables.read import Source, format_of, open_table, text_lines
from pcl_detect.tables.table import MissingColumnError, Row, Table, cell_text
from pcl_detect.tables.write import SEMEVAL_FILES


@dataclass(frozen=True)
class Answers:
    name: str
    # A column per label, and `pcl_score` if there is one.
    labels: pd.DataFrame
    ids: list[str] | None = None


def read_answers(
    source: Source, columns: list[str], *, predicted: bool, prefix: str = ""
) -> Answers:
    """`columns` are the names that the PCL column may have, likeliest first."""
    if source.path.is_dir() or format_of(source.path) in ("txt", "zip"):
        return Answers(source.name, _semeval(source))
    errors = []
    for wanted in [*columns, prefix + CATEGORIES[0]]:
        try:
            with open_table(source, wanted) as table:
                return _from_table(table, wanted if wanted in columns else None, predicted, prefix)
        except MissingColumnError as error:
            errors.append(error)
    raise errors[0]


def _from_table(table: Table, pcl: str | None, predicted: bool, prefix: str) -> Answers:
    named = {PCL: pcl and table.find(pcl)} | {
        name: table.find(prefix + name) for name in CATEGORIES
    }
    columns = {label: column for label, column in named.items() if column}
    score = table.find(prefix + score_column(PCL)) if predicted else None
    id_column = table.find("id") or table.find("par_id")
    rows, ids = [], []
    for number, row in table.rows:
        ids.append(cell_text(row.get(id_column or "")).strip())
        first = cell_text(row.get(next(iter(columns.values())))).strip()
        answers: dict[str, float]
        if first.startswith("["):
            # The shared task's split files: one cell with seven flags, any of which means PCL.
            flags = _line_of_flags(table.name, number, first.strip("[]"))
            answers = {PCL: max(flags.values()), **flags}
        elif predicted and not first:
            # `pcl predict` gives no answer for a row with no text, which counts as "no".
            answers = dict.fromkeys(columns, 0)
        else:
            answers = {
                label: read_flag(table.name, number, row, at) for label, at in columns.items()
            }
        if score:
            answers[score_column(PCL)] = _number(table.name, number, row, score)
        rows.append(answers)
    return Answers(table.name, pd.DataFrame(rows), ids if id_column else None)


def _number(name: str, number: int, row: Row, column: str) -> float:
    try:
        return float(cell_text(row.get(column)).strip().replace(",", ".") or 0)
    except ValueError as error:
        raise PclError(f"{name}, row {number}: {column} is not a number.") from error


def _semeval(source: Source) -> pd.DataFrame:
    path = source.path
    if path.is_dir():
        files = {
            str(path / n): (path / n).read_bytes() for n in SEMEVAL_FILES if (path / n).exists()
        }
    elif format_of(path) == "zip":
        try:
            with zipfile.ZipFile(path) as archive:
                members = [n for n in archive.namelist() if n.rpartition("/")[2] in SEMEVAL_FILES]
                files = {f"{path}/{member}": archive.read(member) for member in members}
        except zipfile.BadZipFile as error:
            raise PclError(f"{path} is damaged, or is not a zip file.") from error
    else:
        files = {str(path): path.read_bytes()}
    tasks = [
        _flag_lines(n, text_lines(source, io.BytesIO(content))) for n, content in files.items()
    ]
    if not tasks:
        raise PclError(f"{path} holds neither task1.txt nor task2.txt.")
    if len(set(map(len, tasks))) > 1:
        raise PclError(f"{path}: task1.txt and task2.txt have different numbers of lines.")
    return pd.concat(tasks, axis=1)


def _flag_lines(name: str, lines: Iterable[str]) -> pd.DataFrame:
    numbered = enumerate(lines, start=1)
    flags = pd.DataFrame([_line_of_flags(name, n, line) for n, line in numbered if line.strip()])
    if flags.isna().any(axis=None):
        raise PclError(f"{name} mixes lines of one flag with lines of seven.")
    return flags


def _line_of_flags(name: str, number: int, line: str) -> dict[str, int]:
    cells = re.split(r"\s*[,;\s]\s*", line.strip())
    if len(cells) not in (1, len(CATEGORIES)):
        raise PclError(f"{name}, row {number}: expected one flag or seven, not {len(cells)}.")
    row = dict(zip((PCL,) if len(cells) == 1 else CATEGORIES, cells, strict=True))
    return {label: read_flag(name, number, row, label) for label in row}

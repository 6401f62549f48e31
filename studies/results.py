"""The studies' result files: CSV tables under metrics/studies/ that grow cell by cell.

A study takes hours and is often run in parts, so no file is written afresh. New rows replace their
own earlier versions, and every row names the corpus that it is of and the commit that made it.
"""

from collections import Counter
from io import StringIO
from pathlib import Path

import pandas as pd

from pcl_detect.evaluation.results import write_results
from pcl_detect.pipeline.git import current_commit
from stages.common import METRICS

RESULTS = METRICS / "studies"

# A hash or a commit can look like a number, and an empty column would be read as one.
_TEXT_COLUMNS = ("model", "varies", "chosen", "term", "hash", "commit")


def result_file(name: str) -> Path:
    """A study's main file has its name, and its other files are named `<study>/<table>`."""
    return RESULTS / f"{name}.csv"


def read_table(path: Path) -> pd.DataFrame:
    """Only an empty field is missing, since a term of the corpus can be "null" or "nan"."""
    types = dict.fromkeys(_TEXT_COLUMNS, str)
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])


def recorded_rows(name: str, corpus: str) -> pd.DataFrame:
    rows = read_table(result_file(name))
    return rows[rows["corpus"] == corpus]


def record_rows(name: str, rows: pd.DataFrame, key: list[str], dropping: str = "") -> None:
    """Add `rows` to a result file, each in place of the row with its corpus and `key` columns.

    All other rows stay, but for those that match `dropping`: a pandas query, in which every value
    is text. A row that comes out as it already stands keeps its commit.
    """
    path = result_file(name)
    # Rows are compared as they are written, so that rounding cannot make equal ones differ.
    old = _read_as_text(path) if path.exists() else pd.DataFrame()
    new = _read_as_text(StringIO(rows.to_csv(index=False, float_format="%.6g")))
    if dropping and not old.empty:
        old = old.query(f"not ({dropping})")

    both = pd.concat([old, new.assign(commit=study_commit())], ignore_index=True).fillna("")
    # Of two rows that differ only in their commit, the old one is first and stays.
    both = both.drop_duplicates([column for column in both if column != "commit"])
    # Of two rows with one key, the new one's values take the old one's place in the file.
    latest = both.groupby([*key, "corpus"], sort=False, as_index=False).last()
    write_results(path, latest[both.columns])


def recorded_hashes(name: str) -> Counter[str]:
    """Return how many rows each run has in a result file."""
    path = result_file(name)
    return Counter(read_table(path)["hash"] if path.exists() else ())


def is_recorded(name: str, run_hash: str, rows: int = 1) -> bool:
    """A study goes on where it stopped by skipping the runs that have all their rows."""
    if is_whole := recorded_hashes(name)[run_hash] >= rows:
        print(f"Skipped: {result_file(name)} has its results for today's params and code.")
    return is_whole


def study_commit() -> str:
    return current_commit("studies", "params.yaml", ":!*dvc.lock")


def _read_as_text(source: Path | StringIO) -> pd.DataFrame:
    return pd.read_csv(source, dtype=str, keep_default_na=False)

"""Result files, which grow cell by cell, and the pages that are rendered from them."""

import subprocess
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pcl_detect.evaluation.results import write_results
from pcl_detect.files import whole
from stages.common import METRICS

RESULTS = METRICS / "studies"
_AS_TEXT: dict[str, Any] = {"dtype": str, "keep_default_na": False}
_SOURCES = ("src", "stages", "studies", "params.yaml", ":!*dvc.lock")


def commit() -> str:
    """HEAD, with `-dirty` if code or params differ from it."""
    head, changed = (
        subprocess.run(["git", *words], capture_output=True, text=True).stdout.strip()
        for words in (("rev-parse", "--short=7", "HEAD"), ("status", "-s", "--", *_SOURCES))
    )
    return f"{head}{'-dirty' if changed else ''}" if head else "uncommitted"


def record(name: str, rows: pd.DataFrame, key: list[str], dropping: str = "") -> None:
    """Put `rows` in place of those with their `key` and corpus, and of those that a query names.

    All other rows stay, and a row that comes out as it stands keeps its commit.
    """
    path, key = RESULTS / f"{name}.csv", [*key, "corpus"]
    old = pd.read_csv(path, **_AS_TEXT) if path.exists() else pd.DataFrame()
    new = pd.read_csv(StringIO(rows.to_csv(index=False, float_format="%.6g")), **_AS_TEXT)
    old = old.query(f"not ({dropping})") if dropping and len(old) else old
    both = pd.concat([old, new.assign(commit=commit())], ignore_index=True).fillna("")
    both = both.drop_duplicates([column for column in both if column != "commit"])
    latest = both.groupby(key, sort=False, as_index=False).last()
    write_results(path, latest[both.columns])


def read(path: Path) -> pd.DataFrame:
    # A hash can look like a number, and a term like "null": only an empty field is missing.
    names = dict.fromkeys(["model", "varies", "chosen", "term", "hash", "commit"], str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def recorded(name: str, corpus: str) -> pd.DataFrame:
    rows = read(RESULTS / f"{name}.csv")
    return rows[rows["corpus"] == corpus]


def write_page(page: Path, folder: Path, found: dict[str, Any]) -> None:
    pages = Environment(loader=FileSystemLoader(folder), undefined=StrictUndefined)
    pages.trim_blocks = pages.lstrip_blocks = pages.keep_trailing_newline = True
    pages.filters["score"] = lambda value, form=".3f": "" if pd.isna(value) else f"{value:{form}}"
    with whole(page) as draft:
        draft.write_bytes(pages.get_template("page.md.jinja").render(found).encode())

"""The corpus of the project around the current folder. Its text is shown, and never stored."""

from pathlib import Path
from typing import Any

import pandas as pd

from pcl_detect.core.errors import PclError

CORPUS = Path("data/corpus.parquet")


def project_root() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "dvc.yaml").is_file() and (folder / "stages").is_dir():
            return folder
    raise PclError("Run this inside a pipeline project. `pcl init DIR` makes one.")


def local_corpus() -> pd.DataFrame:
    """Indexed by id, with the context under the name `keyword`."""
    if not (path := project_root() / CORPUS).is_file():
        raise PclError(f"The rows' text is in {CORPUS}, which `dvc repro prepare` writes.")
    return pd.read_parquet(path).set_index("id").rename(columns={"context": "keyword"})


def grade_of(row: Any) -> str:
    return "" if pd.isna(row["grade"]) else str(int(row["grade"]))

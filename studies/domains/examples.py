"""The rows that a cell is surest of, right or wrong. They are corpus text, and stay out of git."""

from pathlib import Path

import pandas as pd

from pcl_detect.core.files import write_json
from pcl_detect.core.labels import PCL
from pcl_detect.evaluation.scorecard import Scorecard
from studies.command import DATA

EXAMPLES = DATA / "domains/examples.json"
_PER_CORNER = 3


def keep_examples(run_hash: str, test_view: str, scorecard: Scorecard) -> None:
    """Store the surest rows of each corner of the cell's confusion matrix."""
    logits = scorecard.logits[:, 0]
    rows = scorecard.rows[["id", "context", "text", PCL]]
    scored = rows.assign(score=logits, predicted=(logits > 0).astype(int))
    surest_first = scored.sort_values("score", key=abs, ascending=False, kind="stable")
    corner = [PCL, "predicted"]
    examples = surest_first.groupby(corner).head(_PER_CORNER).sort_values(corner)
    examples.to_parquet(_examples_file(run_hash, test_view))


def write_examples(cells: pd.DataFrame) -> None:
    """Gather in one file the examples of those among `cells` that ran on this machine."""
    gathered = []
    for cell in cells.to_dict("records"):
        file = _examples_file(cell["hash"], cell["test"])
        if file.exists():
            names = {column: cell[column] for column in ("model", "train", "test")}
            gathered.append(names | {"rows": pd.read_parquet(file).to_dict("records")})
    write_json(EXAMPLES, gathered)


def _examples_file(run_hash: str, test_view: str) -> Path:
    (folder := DATA / "cells").mkdir(parents=True, exist_ok=True)
    return folder / f"{run_hash}-{test_view}.parquet"

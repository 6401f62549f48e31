"""Each cell's measures on every resample of dev.

They are kept in git, so that cells which ran on different machines can be tested in pairs.
"""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from pcl_detect.evaluation.results import write_results
from studies.results import RESULTS

# By a cell's hash: each compared measure on every resample.
Draws = dict[str, pd.DataFrame]


def save_draws(run_hash: str, draws: pd.DataFrame) -> None:
    write_results(_file(run_hash), draws)


def saved_draws(hashes: Iterable[str]) -> Draws:
    return {each: pd.read_csv(_file(each)) for each in hashes if _file(each).exists()}


def delete_draws(hashes: Iterable[str]) -> None:
    for each in hashes:
        _file(each).unlink(missing_ok=True)


def _file(run_hash: str) -> Path:
    return RESULTS / "semeval" / "draws" / f"{run_hash}.csv"

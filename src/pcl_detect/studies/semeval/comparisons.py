"""The study's questions, as paired bootstrap tests between cells."""

from collections.abc import Iterator
from dataclasses import astuple, fields
from itertools import combinations, product

import numpy as np
import pandas as pd

from pcl_detect.evaluation.bootstrap import DECIMALS
from pcl_detect.evaluation.paired import Difference
from pcl_detect.studies.semeval.plan import WEIGHTINGS
from pcl_detect.studies.semeval.scores import COMPARED
from pcl_detect.studies.semeval.tables import CELL, MEAN

_SUBJECT = ["task", "recipe", "model", "new", "old", "pairs", "measure"]
COLUMNS = [*_SUBJECT, *(field.name for field in fields(Difference)), "published_change"]


def compare_cells(cells: pd.DataFrame, draws: pd.DataFrame) -> pd.DataFrame:
    """A row per contrast, model and measure. `draws` names each cell by its hash."""
    by_hash = {str(key): each for key, each in draws.groupby("hash")}
    rows = []
    for new, old, pairs in _contrasts(cells):
        for (task, recipe), group in pairs.groupby(["task", "recipe"], sort=False):
            subjects = dict(iter(group.groupby("model", sort=False)))
            if len(subjects) > 1:
                subjects[MEAN] = group
            for (model, chosen), measure in product(subjects.items(), COMPARED):
                subject = (task, recipe, model, new, old, len(chosen), measure)
                published = _change(chosen, "published") if measure == "f1" else np.nan
                test = _test(chosen, measure, by_hash)
                rows.append((*subject, *astuple(test), round(published, DECIMALS)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _test(pairs: pd.DataFrame, measure: str, draws: dict[str, pd.DataFrame]) -> Difference:
    new, old = (
        np.mean([draws[key][measure] for key in pairs[side]], axis=0)
        for side in ("hash", "hash_old")
    )
    return Difference.of(_change(pairs, measure), new - old)


def _change(pairs: pd.DataFrame, column: str) -> float:
    return float((pairs[column] - pairs[f"{column}_old"]).mean(skipna=False))


def _contrasts(cells: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Two names, and the pairs of cells that differ in just that."""
    grid = cells[cells["varies"].isna()]
    for old, new in combinations(WEIGHTINGS, 2):
        yield new, old, _pairs(grid, "weighting", new, old)
    yield "keyword", "no keyword", _pairs(grid, "keyword", True, False)
    # The paper printed one figure for both sides of this pair.
    yield "paper", "cpu", _pairs(grid, "recipe", "paper", "cpu").assign(published=np.nan)


def _pairs(cells: pd.DataFrame, column: str, new: object, old: object) -> pd.DataFrame:
    same = [name for name in (*CELL, "recipe") if name != column]
    sides = cells[cells[column] == new], cells[cells[column] == old]
    return pd.merge(*sides, on=same, suffixes=("", "_old"))

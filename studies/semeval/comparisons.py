"""The study's questions, as paired bootstrap tests between cells."""

from collections.abc import Iterator
from dataclasses import astuple, fields
from itertools import combinations, product

import numpy as np
import pandas as pd

from pcl_detect.evaluation.bootstrap import DECIMALS
from pcl_detect.evaluation.paired import Difference
from pcl_detect.params import Params
from studies.results import record, recorded
from studies.scores import kept_file
from studies.semeval.cells import COMPARED
from studies.semeval.plan import CELL, WEIGHTINGS

# In place of a model's name, for the mean change over the models. No model can be called so.
MEAN = "(mean)"
TEST = ["task", "recipe", "model", "new", "old", "measure"]
_COLUMNS = [*TEST, "pairs", *(field.name for field in fields(Difference)), "published_change"]


def tables(params: Params) -> None:
    """A test stays as it is committed, unless all of its cells have run here."""
    cells = recorded("semeval", source := params.corpus.source)
    files = {key: kept_file(params, key) for key in cells["hash"]}
    draws = {key: pd.read_parquet(file) for key, file in files.items() if file.exists()}
    record("semeval/comparisons", compare_cells(cells, draws).assign(corpus=source), TEST)


def compare_cells(cells: pd.DataFrame, draws: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row per contrast, model and measure, where `draws` has the hash of its every cell."""
    rows = []
    for new, old, pairs in _contrasts(cells):
        for (task, recipe), group in pairs.groupby(["task", "recipe"], sort=False):
            subjects = dict(iter(group.groupby("model", sort=False)))
            subjects |= {MEAN: group} if len(subjects) > 1 else {}
            for (model, chosen), measure in product(subjects.items(), COMPARED):
                sides = chosen["hash"], chosen["hash_old"]
                if {*sides[0], *sides[1]} <= draws.keys():
                    now, was = (np.mean([draws[key][measure] for key in s], 0) for s in sides)
                    test = astuple(Difference.of(_change(chosen, measure), now - was))
                    paper = _change(chosen, "published") if measure == "f1" else None
                    rows.append((task, recipe, model, new, old, measure, len(chosen), *test, paper))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _change(pairs: pd.DataFrame, column: str) -> float:
    return round(float((pairs[column] - pairs[f"{column}_old"]).mean(skipna=False)), DECIMALS)


def _contrasts(cells: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Two names, and the pairs of cells that differ in just that."""

    def pairs(column: str, *values: object) -> pd.DataFrame:
        same = [name for name in (*CELL, "recipe") if name != column]
        new, old = (cells[cells[column] == value] for value in values)
        return new.merge(old, on=same, suffixes=("", "_old"))

    for old, new in combinations(WEIGHTINGS, 2):
        yield new, old, pairs("weighting", new, old)
    yield "keyword", "no keyword", pairs("keyword", True, False)
    # The paper printed one figure for both sides of this pair.
    yield "paper", "cpu", pairs("recipe", "paper", "cpu").assign(published=np.nan)

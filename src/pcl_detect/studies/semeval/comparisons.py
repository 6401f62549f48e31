"""The study's questions, as paired bootstrap tests between cells."""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.evaluation.paired import Difference
from pcl_detect.studies.semeval.plan import WEIGHTINGS
from pcl_detect.studies.semeval.scores import COMPARED

# In place of a model's name, for the mean change over the models. No model can be called so.
MEAN = "(mean)"
COLUMNS = ["task", "recipe", "model", "contrast", "measure", *Difference.__annotations__]


def compare_cells(cells: pd.DataFrame, draws: pd.DataFrame) -> pd.DataFrame:
    """A row per pair of cells and measure. `draws` names each cell by its hash."""
    by_hash = dict(iter(draws.groupby("hash")))
    rows: list[tuple[Any, ...]] = []
    for contrast, pairs in _contrasts(cells):
        for (task, recipe), group in pairs.groupby(["task", "recipe"], sort=False):
            subjects = dict(iter(group.groupby("model", sort=False)))
            if len(subjects) > 1:
                subjects[MEAN] = group
            for model, chosen in subjects.items():
                for measure in COMPARED:
                    new, old = (
                        np.mean([by_hash[key][measure] for key in chosen[side]], axis=0)
                        for side in ("hash", "hash_before")
                    )
                    change = (chosen[measure] - chosen[f"{measure}_before"]).mean()
                    test = Difference.of(float(change), new - old)
                    rows.append((task, recipe, model, contrast, measure, *astuple(test)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _contrasts(cells: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Pairs of cells that differ in one thing. The first one's columns end in `_before`."""

    def pairs(cells: pd.DataFrame, column: str, new: object, old: object) -> pd.DataFrame:
        same = sorted({"task", "model", "weighting", "keyword", "recipe", "seed"} - {column})
        sides = cells[cells[column] == new], cells[cells[column] == old]
        return pd.merge(*sides, on=same, suffixes=("", "_before"))

    grid = cells[cells["varies"].isna()]
    for old, new in combinations(WEIGHTINGS, 2):
        yield f"{new} - {old}", pairs(grid[grid["keyword"]], "weighting", new, old)
    yield "keyword - no keyword", pairs(grid, "keyword", True, False)
    yield "paper - cpu", pairs(grid, "recipe", "paper", "cpu")

    # Several pairs of one model are averaged: here, over its seeds.
    repeated = cells[cells["varies"] == "seed"]
    if not repeated.empty:
        same = ["task", "model", "weighting", "keyword", "recipe"]
        seeds = pd.concat([grid.merge(repeated[same].drop_duplicates()), repeated])
        for old, new in combinations(WEIGHTINGS, 2):
            yield f"{new} - {old}, over seeds", pairs(seeds, "weighting", new, old)

"""The result files, in the selections that the page and its plots show."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from pcl_detect.studies.semeval.tables import CELL, MEAN, read_cells


@dataclass(frozen=True)
class Findings:
    cells: pd.DataFrame
    comparisons: pd.DataFrame
    variations: pd.DataFrame
    weights: pd.DataFrame
    table_6: pd.DataFrame

    @classmethod
    def load(cls, table: Path, details: Path) -> Self:
        names = ("comparisons", "variations", "weights", "table_6")
        return cls(read_cells(table), *(read_cells(details / f"{name}.csv") for name in names))

    def overall(self) -> pd.DataFrame:
        """Each contrast once: as the mean over the models, or for the only model that has it."""
        tests = self.comparisons
        contrast = tests.groupby(["task", "recipe", "new", "old", "measure"])["model"]
        return tests[(tests["model"] == MEAN) | (contrast.transform("size") == 1)]

    def repeated(self, varies: str) -> pd.DataFrame:
        """The cells that vary in `seed` or `beta`, with the cells of the grid that they repeat."""
        again = self.variations[self.variations["varies"] == varies]
        if again.empty:
            return again
        first = self.cells.merge(again[[*CELL, "recipe"]].drop_duplicates())
        return pd.concat([first, again]).sort_values(varies, kind="stable")

    def seed_deviation(self, measure: str) -> float:
        """The standard deviation between seeds, pooled over the weightings."""
        return float(self.repeated("seed").groupby("weighting")[measure].var().mean() ** 0.5)

    def keyword_pairs(self) -> pd.DataFrame:
        """Cells with the keyword, joined to their `_without` twins and the test between them."""
        cells, same = self.cells, ["task", "model", "recipe"]
        twins = cells[cells["keyword"]].merge(
            cells[~cells["keyword"]], on=[*same, "weighting"], suffixes=("", "_without")
        )
        tests = self.comparisons.query("new == 'keyword' and measure == 'f1'")
        return twins.merge(tests, on=same)

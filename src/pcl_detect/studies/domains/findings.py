"""The result files, in the selections that the page and its plots show."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from pcl_detect.studies.domains.tables import across_domains, best_across_domains, trained_models


@dataclass(frozen=True)
class Findings:
    cells: pd.DataFrame
    few_shot: pd.DataFrame
    truncated: pd.DataFrame
    unavailable: pd.DataFrame
    terms: pd.DataFrame

    @classmethod
    def load(cls, table: Path, details: Path) -> Self:
        names = ("few_shot", "truncated", "unavailable", "terms")
        files = [table, *(details / f"{name}.csv" for name in names)]
        # A term can be "null" or "nan": only an empty field is missing.
        tables = (pd.read_csv(file, keep_default_na=False, na_values=[""]) for file in files)
        return cls(*(_with_family(table) if "chosen" in table else table for table in tables))

    def general(self) -> pd.DataFrame:
        return self.cells.query("train == 'news+post' and ratio > 1")

    def in_domain(self) -> pd.DataFrame:
        return self.cells.query("train == test and test != 'post_reply_masked'")

    def across(self) -> pd.DataFrame:
        return across_domains(self.cells)

    def best(self) -> pd.DataFrame:
        return best_across_domains(self.cells)

    def transfer(self) -> pd.DataFrame:
        """Balanced cross-domain cells, beside the `_home` cell of their model and test rows."""
        away, home = (
            trained_models(cells).query("ratio == 1") for cells in (self.across(), self.in_domain())
        )
        always = self.across().query("ratio == 1 and model == 'baseline_always_pcl'")
        away = away.merge(always[["train", "test", "f1"]].rename(columns={"f1": "f1_always"}))
        return away.merge(home, on=["model", "test"], suffixes=("", "_home"))

    def mean(self, cells: pd.DataFrame, measure: str, **where: object) -> float:
        """Over the trained models, in the cells that have these values."""
        chosen = trained_models(cells)
        for column, value in where.items():
            chosen = chosen[chosen[column] == value]
        return float(chosen[measure].astype(float).mean())


def _with_family(cells: pd.DataFrame) -> pd.DataFrame:
    has_recipe = cells["chosen"].astype(str).str.startswith("recipe=")
    return cells.assign(family=np.where(has_recipe, "transformer", "classical"))

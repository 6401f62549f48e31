"""The study's result files, read and joined with the paper's figures."""

from pathlib import Path

import pandas as pd

CELL = ["task", "model", "weighting", "keyword"]


def read_cells(path: Path) -> pd.DataFrame:
    # A hash or a model's name can look like a number, and only an empty field is missing.
    names = dict.fromkeys(["model", "hash", "varies"], str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def grid_of(cells: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """The cells of the paper's tables. Its figures say nothing about another corpus."""
    figures = published[[*CELL, "f1"]].rename(columns={"f1": "published"}).assign(corpus="dpm")
    grid = cells[cells["varies"].isna()].drop(columns="varies")
    grid = grid.merge(figures, how="left", on=[*CELL, "corpus"])
    return grid[[*grid.columns.drop("hash"), "hash"]]

"""The study's result files, read and joined with the paper's figures."""

from pathlib import Path

import pandas as pd

CELL = ["task", "model", "weighting", "keyword"]
# In place of a model's name, for the mean change over the models. No model can be called so.
MEAN = "(mean)"


def read_cells(path: Path) -> pd.DataFrame:
    # A hash or a model's name can look like a number, and only an empty field is missing.
    names = dict.fromkeys(["model", "hash", "varies"], str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def with_published(cells: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """The paper's figures say nothing about another corpus, or about a β that it did not use."""
    figures = published[[*CELL, "f1"]].rename(columns={"f1": "published"}).assign(corpus="dpm")
    cells = cells.merge(figures, how="left", on=[*CELL, "corpus"])
    cells["published"] = cells["published"].mask(cells["varies"] == "beta")
    return cells[[*cells.columns.drop("hash"), "hash"]]

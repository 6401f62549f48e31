"""The study's result files, read and joined with the thesis's figures."""

import pandas as pd

CELL = ["model", "train", "test", "ratio"]
# The four directions of the thesis's Table A.4.
DIRECTIONS = [("news", "post"), ("news", "post_reply"), ("post", "news"), ("post_reply", "news")]


def labelled(
    cells: pd.DataFrame, published: pd.DataFrame, news: str, reddit: str
) -> dict[str, pd.DataFrame]:
    """The grid and its two side tables. `news` and `reddit` name the copies that were read."""
    uses_reddit = (cells["train"] + cells["test"]).str.contains("post")
    cells = cells.assign(corpus=news, talkdown=pd.Series(reddit, cells.index).where(uses_reddit))
    figures = published[[*CELL, "f1"]].rename(columns={"f1": "published"})
    cells = cells.merge(figures.assign(corpus="dpm", shots=0, truncated=False), how="left")
    cells = cells[[*cells.columns.drop("hash"), "hash"]]
    few, cut = cells["shots"] > 0, cells["truncated"]
    return {
        "grid": cells[~few & ~cut].drop(columns=["shots", "truncated"]),
        "few_shot": cells[few].drop(columns=["truncated", "published"]),
        "truncated": cells[cut].drop(columns=["shots", "truncated", "published"]),
    }


def trained_models(cells: pd.DataFrame) -> pd.DataFrame:
    return cells[~cells["model"].str.startswith("baseline")]


def across_domains(grid: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(DIRECTIONS, columns=["train", "test"]).merge(grid)


def best_across_domains(grid: pd.DataFrame) -> pd.DataFrame:
    """The highest F1 in each direction. As in the thesis, this picks by the test rows."""
    across = trained_models(across_domains(grid)).query("ratio == 1")
    return across.loc[across.groupby(["train", "test"], sort=False)["f1"].idxmax()]

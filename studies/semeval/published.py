"""The F1 that the paper prints for each cell, from published.csv."""

from studies.results import read_table
from studies.semeval.plan import PAPER_KEY, Cell
from studies.semeval.settings import FOLDER


def published_f1(cell: Cell, corpus: str) -> float | None:
    """The paper's figures say nothing about another corpus, or about a β that it did not use."""
    if corpus != "dpm" or cell.varies == "beta":
        return None
    printed = read_table(FOLDER / "published.csv").set_index(PAPER_KEY)["f1"].to_dict()
    return printed.get(tuple(getattr(cell, column) for column in PAPER_KEY))

"""Reads the Unhealthy Comments Corpus (Price et al., 2020), of which only val.csv is used."""

from pathlib import Path

import pandas as pd

from pcl_detect.core.params import Columns, Corpus
from pcl_detect.corpora.own_table import read_own_table

FILE = "val.csv"


def read_ucc(folder: Path) -> pd.DataFrame:
    """Every row is dev: this domain is only for testing."""
    columns = Columns(text="comment", label="condescending")
    corpus = read_own_table(Corpus(source="table", path=str(folder / FILE), columns=columns))
    return corpus.assign(split="dev", group=corpus.groupby("group")["id"].transform("first"))

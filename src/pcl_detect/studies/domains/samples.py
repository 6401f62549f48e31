"""A look inside the corpora: each class's top terms, and what the best models make of rows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.features.tfidf import Vocabulary
from pcl_detect.labels import PCL
from pcl_detect.studies.domains.rows import Sampler

TOP_TERMS = 15
EXAMPLES = 3


def top_terms(sampler: Sampler) -> pd.DataFrame:
    """By summed TF-IDF over the balanced training rows."""
    tables = []
    for view in ("news", "post"):
        train = sampler.parts(view, 1).train
        vocabulary = Vocabulary.fit(train, sampler.study.tfidf)
        matrix = vocabulary.matrix(train["text"].tolist(), train["context"].tolist())
        for label in (1, 0):
            sums = np.asarray(matrix[train[PCL].to_numpy() == label].sum(axis=0)).ravel()
            terms = pd.DataFrame({"view": view, PCL: label, "term": vocabulary.terms, "sum": sums})
            tables.append(terms.nlargest(TOP_TERMS, "sum"))
    return pd.concat(tables)


def examples(cells: pd.DataFrame, predictions: pd.DataFrame, views: Path) -> list[dict[str, Any]]:
    """For each cell, the rows that it is surest of, in each corner of its confusion matrix."""
    found = []
    for cell in cells.itertuples():
        view = pd.read_parquet(views / f"{cell.test}.parquet", columns=["id", "context", "text"])
        rows = predictions[predictions["hash"] == cell.hash].drop(columns="hash").merge(view)
        rows = rows.assign(predicted=(rows["score"] > 0).astype(int))
        surest = rows.sort_values("score", key=abs, ascending=False, kind="stable")
        chosen = surest.groupby([PCL, "predicted"]).head(EXAMPLES).sort_values([PCL, "predicted"])
        names = {"model": cell.model, "train": cell.train, "test": cell.test}
        found.append(names | {"rows": chosen.to_dict("records")})
    return found

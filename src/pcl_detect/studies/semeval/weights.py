"""The class weights that the cells are trained with, and those of the paper's Table 6."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from pcl_detect.labels import CATEGORIES, PCL
from pcl_detect.models.weighting import class_weight
from pcl_detect.studies.semeval.plan import WEIGHTINGS
from pcl_detect.studies.semeval.settings import Tasks
from pcl_detect.studies.semeval.training import Trial


def effective_weights(trials: Iterable[Trial]) -> pd.DataFrame:
    """What a positive and a negative row of each label weigh in the loss."""
    rows = []
    for trial in trials:
        cell, job = trial.cell, trial.job
        for label, weights in zip(job.labels, job.weights.T, strict=True):
            gold = job.train[label].to_numpy(bool)
            rows.append(
                {
                    "label": label,
                    "weighting": cell.weighting,
                    "beta": cell.beta,
                    "varies": cell.varies,
                    "positives": gold.sum(),
                    "negatives": (~gold).sum(),
                    "positive_weight": pd.Series(weights[gold]).mean(),
                    "negative_weight": pd.Series(weights[~gold]).mean(),
                }
            )
    return pd.DataFrame(rows)


def table_6(corpus: pd.DataFrame, tasks: Tasks) -> pd.DataFrame:
    """On all of the official train split, and multiplied by the sum of the subtask's counts."""
    train = corpus[corpus["split"] == "train"]
    binary = pd.Series([train[PCL].sum(), (train[PCL] == 0).sum()], [PCL, "not_pcl"])
    tables = []
    for counts, task in ((binary, tasks.pcl), (train[list(CATEGORIES)].sum(), tasks.categories)):
        weights: dict[str, Any] = {
            weighting: counts.sum() * class_weight(counts, weighting, task.beta)
            for weighting in WEIGHTINGS
            if weighting != "none"
        }
        tables.append(pd.DataFrame({"label": counts.index, "rows": counts, **weights}))
    return pd.concat(tables)

"""The class weights that the study's cells are trained with."""

from collections.abc import Iterable

import pandas as pd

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
                    "positives": gold.sum(),
                    "negatives": (~gold).sum(),
                    "positive_weight": pd.Series(weights[gold]).mean(),
                    "negative_weight": pd.Series(weights[~gold]).mean(),
                }
            )
    return pd.DataFrame(rows)

"""Judging an entry inside train, more steadily than one validation split can."""

import numpy as np
import pandas as pd

from pcl_detect.core.labels import PCL
from pcl_detect.evaluation.bootstrap import DECIMALS
from pcl_detect.evaluation.measures import average_precision
from pcl_detect.training.fitting.distillation import TEXT_DIGEST, text_digests
from pcl_detect.training.outcome import Outcome

# For an entry that names no `folds` of its own.
FOLDS = 3
LOGIT_DECIMALS = 3


def fold_scores(outcome: Outcome) -> pd.DataFrame:
    """Average precision on each fold's held-out rows, and its mean over the folds."""
    folds = sorted({member.name.partition(".")[2] for member in outcome.members})
    table = pd.DataFrame([_scores(outcome, fold) for fold in folds])
    if categories := [label for label in outcome.mix.labels if label != PCL]:
        table.insert(2, "categories", table[categories].mean(axis=1))
    mean = table.drop(columns="fold").mean().to_dict()
    mean |= {"fold": "mean", "positives": table["positives"].sum()}
    return pd.concat([table, pd.DataFrame([mean])]).round(DECIMALS)


def _scores(outcome: Outcome, fold: str) -> dict[str, object]:
    member = next(each for each in outcome.members if each.name.partition(".")[2] == fold)
    rows, logits = outcome.held_out
    of_fold = rows.index.isin([(0, row) for row in member.experiment.validation[0].table.index])
    rows, logits = rows[of_fold], logits[of_fold]
    scores: dict[str, object] = {"fold": fold, "positives": rows[PCL].sum()}
    for label, column in zip(outcome.mix.labels, logits.T, strict=True):
        gold, once = rows[label].to_numpy(bool), np.ones(len(rows))
        unscored = np.isnan(column).any()
        scores[label] = np.nan if unscored else float(average_precision(gold, column, once))
    return scores


def out_of_fold_logits(outcome: Outcome, corpus: str) -> pd.DataFrame:
    """Of the first corpus's rows, which is named `corpus`. It holds no text."""
    rows, logits = outcome.held_out
    table = pd.DataFrame(logits.round(LOGIT_DECIMALS), rows.index, outcome.mix.labels)
    table.insert(0, TEXT_DIGEST, text_digests(rows))
    table.insert(0, "id", rows["id"])
    table.insert(0, "corpus", corpus)
    return table[rows.index.get_level_values(0) == 0].sort_index()

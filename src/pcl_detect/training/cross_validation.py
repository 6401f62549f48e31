"""Judging an entry inside train, more steadily than one validation split can."""

import numpy as np
import pandas as pd

from pcl_detect.core.labels import PCL
from pcl_detect.evaluation.bootstrap import DECIMALS
from pcl_detect.evaluation.measures import average_precision
from pcl_detect.training.fitting.distillation import TEXT_DIGEST, text_digests
from pcl_detect.training.outcome import Member, Outcome

LOGIT_DECIMALS = 3


def fold_scores(outcome: Outcome) -> dict[str, dict[str, float]]:
    """Average precision on each fold's held-out rows, and its mean. Empty without folds."""
    members = {member.fold: member for member in outcome.members if member.fold}
    table = pd.DataFrame({str(fold): _scores(outcome, members[fold]) for fold in sorted(members)})
    if members:
        table["mean"] = table.mean(axis=1)
    return {
        str(fold): {str(name): round(score, DECIMALS) for name, score in scores.dropna().items()}
        for fold, scores in table.items()
    }


def _scores(outcome: Outcome, member: Member) -> dict[str, float]:
    rows, logits = outcome.held_out
    of_fold = rows.index.isin([(0, row) for row in member.experiment.validation[0].table.index])
    rows, logits = rows[of_fold], logits[of_fold]
    scores = {
        label: float(average_precision(rows[label].to_numpy(bool), column, np.ones(len(rows))))
        for label, column in zip(outcome.mix.labels, logits.T, strict=True)
        if not np.isnan(column).any()
    }
    if categories := [score for label, score in scores.items() if label != PCL]:
        scores["categories"] = float(np.mean(categories))
    return scores


def out_of_fold_logits(outcome: Outcome, corpus: str) -> pd.DataFrame:
    """Of the first corpus's rows, which is named `corpus`. It holds no text."""
    rows, logits = outcome.held_out
    table = pd.DataFrame(logits.round(LOGIT_DECIMALS), rows.index, outcome.mix.labels)
    table.insert(0, TEXT_DIGEST, text_digests(rows))
    table.insert(0, "id", rows["id"])
    table.insert(0, "corpus", corpus)
    return table[rows.index.get_level_values(0) == 0].sort_index()

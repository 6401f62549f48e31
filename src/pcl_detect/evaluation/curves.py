"""Curves as small tables, for `dvc plots` and for the figures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_POINTS = 100
_CALIBRATION_EDGES = (0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1)


def precision_recall(gold: Sequence[int], scores: Sequence[float]) -> pd.DataFrame:
    """The precision with which each level of recall is first reached."""
    # Not by scikit-learn, whose import would take longer than all of a model's measures.
    by_score = pd.Series(gold).groupby(np.asarray(scores)).agg(["sum", "size"])[::-1]
    hits, flagged = by_score.cumsum().to_numpy().T
    recall = hits / hits[-1] if hits[-1] else np.ones(len(hits))
    levels = np.arange(1, _POINTS + 1) / _POINTS
    reached = np.searchsorted(recall, levels)
    return pd.DataFrame({"recall": levels, "precision": (hits / flagged)[reached]})


def calibration(gold: Sequence[int], scores: Sequence[float]) -> pd.DataFrame:
    """Narrow bins at the bottom, where most rows lie."""
    rows = pd.DataFrame({"score": scores, "gold": gold})
    bins = rows.groupby(pd.cut(rows["score"], _CALIBRATION_EDGES, include_lowest=True))
    return bins.agg(
        score=("score", "mean"), share_positive=("gold", "mean"), rows=("gold", "size")
    ).reset_index(drop=True)


def loss(losses: Sequence[float]) -> pd.DataFrame:
    """Means over equal stretches of training: one batch's loss is mostly noise."""
    steps = pd.DataFrame({"step": np.arange(len(losses)) + 1, "loss": np.array(losses, float)})
    stretches = steps.groupby(steps.index * (_POINTS // 2) // max(len(steps), 1))
    return stretches.agg(step=("step", "max"), loss=("loss", "mean")).reset_index(drop=True)

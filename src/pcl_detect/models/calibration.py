"""From a model's raw scores to probabilities and decisions, fitted on validation rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from pcl_detect.core.labels import PCL, WEIGHT, score_column

if TYPE_CHECKING:
    import pandas as pd

Scores = NDArray[np.float64]

FEWEST_POSITIVES = 10
SCORE_DECIMALS = 6


class Calibration(BaseModel, frozen=True, allow_inf_nan=False):
    slope: float
    intercept: float
    threshold: float

    def chances(self, logits: Scores) -> Scores:
        return sigmoid(self.slope * logits + self.intercept).round(SCORE_DECIMALS)

    def for_share(self, share: float, fitted_share: float) -> "Calibration":
        """For text of which `share` is PCL, by Bayes' rule. It flags the same rows as before."""
        odds = share / (1 - share) * (1 - fitted_share) / fitted_share
        threshold = odds * self.threshold / (odds * self.threshold + 1 - self.threshold)
        intercept = self.intercept + float(np.log(odds))
        return Calibration(slope=self.slope, intercept=intercept, threshold=threshold)


def sigmoid(logits: Scores) -> Scores:
    """As SciPy's, whose import would take a tenth of the time to a first answer."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-logits)))


def calibrate(
    logits: Scores, validation: "pd.DataFrame", labels: Sequence[str]
) -> dict[str, Calibration]:
    """A category with too few positives takes the fit of all categories pooled.

    Rows of a corpus that lacks a label take no part in that label's fit. Rows that have a
    `weight` count by it.
    """
    counts = np.broadcast_to(counts_of(validation)[:, None], logits.shape)
    known = validation[list(labels)].notna().to_numpy()
    gold = validation[list(labels)].fillna(0).to_numpy(bool)
    categories = [column for column, label in enumerate(labels) if label != PCL]
    fitted = {}
    for column, label in enumerate(labels):
        rare = label != PCL and gold[:, column].sum() < FEWEST_POSITIVES
        columns = categories if rare else [column]
        used = known[:, columns]
        fitted[label] = _fit(*(each[:, columns][used] for each in (logits, gold, counts)))
    return fitted


def counts_of(rows: "pd.DataFrame") -> Scores:
    """How much each row counts. The mean is 1."""
    weights = rows[WEIGHT].to_numpy(np.float64) if WEIGHT in rows else np.ones(len(rows))
    return weights / weights.mean() if len(rows) else weights


def times_pcl(logits: Scores) -> Scores:
    """Each category's logit, from PCL's in the first column and each category's given PCL."""
    # A row that no member of a committee scored is NaN, and stays so.
    with np.errstate(invalid="ignore"):
        both = -np.logaddexp(0, -logits[:, :1]) - np.logaddexp(0, -logits[:, 1:])
    return np.asarray(both - np.log(-np.expm1(both)))


def decide(logits: Scores, calibrations: dict[str, Calibration]) -> "pd.DataFrame":
    """The columns `<label>` and `<label>_score` for each label."""
    # Imported here, so that checking a draft does not wait for it.
    import pandas as pd

    columns: dict[str, NDArray[np.generic]] = {}
    for (label, fit), raw in zip(calibrations.items(), logits.T, strict=True):
        score = fit.chances(raw)
        columns |= {label: (score >= fit.threshold).astype(np.int8), score_column(label): score}
    return pd.DataFrame(columns)


def _fit(logits: Scores, gold: NDArray[np.bool_], counts: Scores) -> Calibration:
    slope, intercept = _platt(logits, gold, counts)
    scores = sigmoid(slope * logits + intercept).round(SCORE_DECIMALS)
    # Judged by the calibrated scores, not the labels: with few positives that is far steadier.
    threshold = best_threshold(scores, scores, counts)
    return Calibration(slope=slope, intercept=intercept, threshold=threshold)


def _platt(logits: Scores, gold: NDArray[np.bool_], counts: Scores) -> tuple[float, float]:
    # Imported here, as it takes half a second that prediction need not pay.
    from scipy.optimize import minimize

    # Platt's softened targets keep the slope finite when a few rows separate perfectly.
    positives, negatives = gold.sum(), (~gold).sum()
    targets = np.where(gold, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    spread = logits.std() or 1.0
    design = np.stack([(logits - logits.mean()) / spread, np.ones_like(logits)], axis=1)

    def loss_and_gradient(line: Scores) -> tuple[float, Scores]:
        fitted = design @ line
        loss = np.sum(counts * (np.logaddexp(0, fitted) - targets * fitted))
        return loss, (counts * (sigmoid(fitted) - targets)) @ design

    # A positive slope, so that calibration never changes the ranking.
    bounds = [(0.01, None), (None, None)]
    slope, intercept = minimize(loss_and_gradient, [1.0, 0.0], jac=True, bounds=bounds).x
    return float(slope / spread), float(intercept - slope * logits.mean() / spread)


def best_threshold(scores: Scores, truth: Scores, counts: Scores | None = None) -> float:
    """The cut with the highest F1, where `truth` is each row's label or its probability."""
    levels, level_of = np.unique(-scores, return_inverse=True)
    truth = truth if counts is None else truth * counts
    hits = np.bincount(level_of, truth).cumsum()
    flagged = np.bincount(level_of, counts).cumsum()
    best = int(np.argmax(hits / (flagged + truth.sum())))
    # Halfway to the next score, so that rounding cannot move a validation row across.
    return float(-levels[best : best + 2].mean())

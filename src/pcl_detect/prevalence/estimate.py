"""One group's share of PCL, by prediction-powered inference.

The estimate is the mean score of all rows, corrected by the scores' mean error on the labelled
ones, where each counts as one over its chance of being drawn.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from pcl_detect.prevalence.design import Floats, Places

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Labelled:
    """The labelled rows, by their places among the scored ones."""

    places: Places
    labels: Floats
    chances: Floats


@dataclass(frozen=True)
class Estimate:
    share: float
    low: float
    high: float
    standard_error: float
    # How far the scores were relied on, from 0 to 1. PPI++ calls it lambda.
    reliance: float


def estimate(scores: Floats, labelled: Labelled, articles: Places | None = None) -> Estimate:
    """`articles` numbers each row's article; without it, rows are taken to be independent.

    The rows count as a sample of what the group publishes, so labelling all still leaves an error.
    """
    places, labels = labelled.places, labelled.labels
    weights = 1 / labelled.chances / (1 / labelled.chances).sum()
    label_offsets = labels - np.average(labels, weights=weights)
    score_offsets = scores[places] - weights @ scores[places]
    reliance = _reliance(weights * label_offsets, weights * score_offsets)
    corrected = reliance * scores.mean() + weights @ (labels - reliance * scores[places])
    share = float(np.clip(corrected, 0, 1))

    # What each row adds to the estimate's error.
    lifts = reliance * (scores - scores.mean())
    influence = lifts / len(scores)
    np.add.at(influence, places, weights * (label_offsets - reliance * score_offsets))
    variance = float(np.square(influence).sum())
    if articles is not None:
        # A variance by article that comes out below the one by row is luck, and is not trusted.
        variance = max(variance, float(np.square(np.bincount(articles, influence)).sum()))

    clusters = places if articles is None else articles[places]
    clusters = np.unique(clusters, return_inverse=True)[1]
    expected = np.clip(share + lifts[places], 0, 1)
    unit = _typical(weights, clusters)
    low = _lower_limit(share, variance, _typical(weights * expected, clusters), unit)
    high = 1 - _lower_limit(1 - share, variance, _typical(weights * (1 - expected), clusters), unit)
    if not clusters.any():
        # One article shows nothing of how articles differ.
        low, high = 0.0, 1.0
    return Estimate(share, low, high, variance**0.5, reliance)


def _reliance(labels: Floats, scores: Floats) -> float:
    """The slope that leaves the least variance, so scores that tell nothing are ignored."""
    spread = scores @ scores
    # Equal scores leave only rounding errors, which have no meaningful slope.
    return float(np.clip(labels @ scores / spread, 0, 1)) if spread > 1e-20 else 0.0


def _typical(amounts: Floats, clusters: Places) -> float:
    """The mean of the clusters' totals, in which each counts as much as its total."""
    totals = np.bincount(clusters, amounts)
    return float(totals @ totals / (totals.sum() or 1))


def _lower_limit(share: float, variance: float, step: float, unit: float) -> float:
    """Clopper and Pearson's limit, extended to unequal weights. The upper one is its mirror image.

    A small sample may by luck hold none of the detector's mistakes, and then shows too little
    variance. So one more article is imagined, with the weight `unit`, which proves negative and
    takes `step` off the share. The limit is a quantile of the beta distribution with the mean and
    variance that result. With equal weights and no reliance on scores, it is exactly theirs.
    """
    mean = share - step / (1 + unit)
    spread = (variance + step**2 / (1 + unit)) / (1 + unit) ** 2
    if mean <= 0 or spread == 0:
        return 0.0
    count = mean * (1 - mean) / spread
    return min(share, float(betaincinv(mean * count, (1 - mean) * count, (1 - CONFIDENCE) / 2)))

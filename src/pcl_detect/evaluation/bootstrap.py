"""How much a measure owes to the choice of paragraphs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pcl_detect.evaluation.measures import Counts

RESAMPLES = 2000
DECIMALS = 4
_RESAMPLES_AT_ONCE = 100


def resampled(measure: Callable[[Counts], Counts], groups: "pd.Series[str]") -> Counts:
    """The measure on each resample. Whole groups are drawn, as an article's rows are alike.

    The draws are always the same for the same groups, so two models' results can be paired.
    """
    group_of, names = pd.factorize(groups)
    random = np.random.default_rng(0)
    evenly = np.full(len(names), 1 / len(names))
    draws = (
        random.multinomial(len(names), evenly, _RESAMPLES_AT_ONCE)
        for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE)
    )
    return np.concatenate([measure(draw[:, group_of].astype(np.float64)) for draw in draws])


def interval(values: Counts) -> list[float]:
    """The central 95%."""
    return [round(float(end), DECIMALS) for end in np.quantile(values, [0.025, 0.975])]

"""How much a measure owes to the choice of paragraphs."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcl_detect.evaluation.measures import Counts

RESAMPLES = 2000
DECIMALS = 4
_RESAMPLES_AT_ONCE = 100
# Drawing takes several times as long as most measures, so a set of draws is kept up to 200 MB.
_MOST_GROUPS_KEPT = 100_000


def resampled(measure: Callable[[Counts], Counts], groups: "pd.Series[str]") -> Counts:
    """The measure on each resample. Whole groups are drawn, as an article's rows are alike.

    The draws are always the same for the same groups, so two models' results can be paired.
    """
    group_of, names = pd.factorize(groups)
    draws = _draws(len(names))
    return np.concatenate([measure(draw[:, group_of].astype(np.float64)) for draw in draws])


def _draws(groups: int) -> Iterable[NDArray[np.uint8]]:
    """How often each group is drawn, for some resamples at a time."""
    return _kept_draws(groups) if groups <= _MOST_GROUPS_KEPT else _fresh_draws(groups)


@lru_cache(maxsize=4)
def _kept_draws(groups: int) -> list[NDArray[np.uint8]]:
    return list(_fresh_draws(groups))


def _fresh_draws(groups: int) -> Iterator[NDArray[np.uint8]]:
    random, evenly = np.random.default_rng(0), np.full(groups, 1 / groups)
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        yield random.multinomial(groups, evenly, _RESAMPLES_AT_ONCE).astype(np.uint8)


def interval(values: Counts) -> list[float]:
    """The central 95%."""
    return [round(float(end), DECIMALS) for end in np.quantile(values, [0.025, 0.975])]

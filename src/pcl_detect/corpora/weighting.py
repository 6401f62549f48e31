"""Class weights, after Suri (2022)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Beta, Weighting


def class_weight(count: ArrayLike, weighting: Weighting, beta: float) -> NDArray[np.float64]:
    """The weight of a class with `count` examples, before any scaling."""
    n = np.asarray(count, dtype=np.float64)
    match weighting:
        case "none":
            return np.ones_like(n)
        case "ins":
            return 1 / n
        case "isns":
            return 1 / np.sqrt(n)
        case "ens":
            return (1 - beta) / (1 - beta**n)


def row_weights(
    train: pd.DataFrame, labels: Sequence[str], weighting: Weighting, beta: Beta
) -> NDArray[np.float64]:
    """[rows, labels]. Each label's mean is 1, so a learning rate suits every weighting.

    A label that these rows lack has no weight.
    """
    columns = []
    for label in labels:
        if train[label].isna().any():
            columns.append(np.zeros(len(train)))
            continue
        gold = train[label].to_numpy(np.intp)
        class_sizes = np.bincount(gold)[gold]
        weights = class_weight(
            class_sizes, weighting, beta.pcl if label == PCL else beta.categories
        )
        columns.append(weights / weights.mean())
    return np.stack(columns, axis=1)

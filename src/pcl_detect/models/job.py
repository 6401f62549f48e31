"""What every model is trained from, and what training gives back."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcl_detect.models.calibration import Scores
from pcl_detect.models.scorer import Scorer


@dataclass(frozen=True)
class Job:
    """Dev is left out on purpose: nothing that is fitted can see it."""

    train: pd.DataFrame
    validation: pd.DataFrame
    labels: list[str]
    # [training rows, labels]
    weights: NDArray[np.float64]
    seed: int


@dataclass(frozen=True)
class Trained:
    scorer: Scorer
    validation_logits: Scores
    losses: list[float]

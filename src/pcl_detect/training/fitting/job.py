"""What every model is trained from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Job:
    """Dev is left out on purpose: nothing that is fitted can see it."""

    train: pd.DataFrame
    validation: pd.DataFrame
    labels: list[str]
    # [training rows, labels]
    weights: NDArray[np.float64]
    seed: int

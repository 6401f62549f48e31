"""What every model is trained from, and what training gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcl_detect.core.text import Span
from pcl_detect.models.calibration import Scores


class Scorer(Protocol):
    """Texts and contexts arrive normalised, and there is at least one."""

    def logits(self, texts: Sequence[str], contexts: Sequence[str]) -> NDArray[np.float64]: ...

    def highlights(self, texts: Sequence[str], contexts: Sequence[str]) -> list[list[Span]]: ...

    def save(self, folder: Path) -> None: ...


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

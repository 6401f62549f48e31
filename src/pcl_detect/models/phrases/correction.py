"""What `pcl train` adds to the heads' logit of PCL, in each window."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pcl_detect.models.calibration import Scores


@dataclass(frozen=True)
class Correction:
    """A window's logit becomes `gain * logit + bias + weights @ its mean standardised state`."""

    gain: float
    bias: float
    # For the channels of every layer that is read, the lowest layer first.
    weights: NDArray[np.float32]

    def applied(self, logits: Scores, means: NDArray[np.float32]) -> Scores:
        return self.gain * logits + self.bias + means @ self.weights

    def after(self, earlier: "Correction | None") -> "Correction":
        """The one correction that does the work of both."""
        if not earlier:
            return self
        weights = (self.gain * earlier.weights + self.weights).astype(np.float32)
        return Correction(self.gain * earlier.gain, self.gain * earlier.bias + self.bias, weights)

"""Detect patronizing and condescending language."""

import os
from typing import TYPE_CHECKING

from pcl_detect.core.errors import PclError

if TYPE_CHECKING:
    from pcl_detect.detector.detector import Detector
    from pcl_detect.teaching.train import train_detector

# Both libraries report to their makers unless this is set before they are imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["Detector", "PclError", "train_detector"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `pcl --help` and the light stages do not wait for pandas.
    if name == "Detector":
        from pcl_detect.detector.detector import Detector

        return Detector
    if name == "train_detector":
        from pcl_detect.teaching.train import train_detector

        return train_detector
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

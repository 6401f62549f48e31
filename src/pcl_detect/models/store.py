"""The detector folder, under the import path that programs know. It lives in `scoring.folder`."""

from pcl_detect.models.job import Scorer
from pcl_detect.scoring.folder import (
    FORMAT_VERSION,
    MANIFEST_FILE,
    Manifest,
    load_manifest,
    load_scorer,
    save_detector,
)

__all__ = [
    "FORMAT_VERSION",
    "MANIFEST_FILE",
    "Manifest",
    "Scorer",
    "load_manifest",
    "load_scorer",
    "save_detector",
]

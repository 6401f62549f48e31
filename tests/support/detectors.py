"""Detectors whose answers a test can work out, as they only look for a few phrases."""

import numpy as np

from pcl_detect import Detector
from pcl_detect.core.labels import LABELS
from pcl_detect.detector.folder import Manifest
from pcl_detect.models.calibration import Calibration

# Each phrase's category, and the logit that it gives to that category and to PCL.
PHRASES = {
    "poor souls": ("compassion", 3.0),
    "voice for the voiceless": ("authority_voice", 2.0),
    "just a smile": ("shallow_solution", 1.0),
}
PLAIN = -2.0


class PhraseScorer:
    def __init__(self, labels):
        self.labels, self.seen = labels, []

    def logits(self, texts, contexts):
        self.seen += texts
        return np.array([[self._logit(text, label) for label in self.labels] for text in texts])

    def _logit(self, text, label):
        found = [
            logit
            for phrase, (category, logit) in PHRASES.items()
            if phrase in text.lower() and label in ("pcl", category)
        ]
        return max(found, default=PLAIN)


def phrase_detector(labels=LABELS):
    fits = dict.fromkeys(labels, Calibration(slope=1, intercept=0, threshold=0.5))
    manifest = Manifest(kind="classical", trained_on="table", keywords=[], labels=fits)
    return Detector(manifest, PhraseScorer(labels))

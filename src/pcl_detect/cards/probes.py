"""Whether a detector fires on the mere mention of a community."""

from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from pcl_detect.detector import Detector


def load_probes() -> pd.DataFrame:
    communities = YAML(typ="safe").load(Path(__file__).with_name("probes.yaml"))
    rows = [(community, text) for community, texts in communities.items() for text in texts]
    return pd.DataFrame(rows, columns=["community", "text"])


def run_probes(detector: Detector) -> pd.DataFrame:
    """The probes with `flagged`: as PCL or, by a detector without that label, in any category."""
    probes = load_probes()
    decisions = detector.predict(probes["text"])[detector.deciding_labels]
    return probes.assign(flagged=decisions.any(axis=1).astype(bool))

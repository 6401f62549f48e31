"""The part of `fit` for models on TF-IDF features."""

from pathlib import Path
from typing import Any

from pcl_detect.core.params import Classical
from pcl_detect.core.store import Store
from pcl_detect.features.tfidf import load_matrix
from pcl_detect.models.calibration import Scores
from pcl_detect.training.classical.estimators import train_classical
from pcl_detect.training.fitting.layout import Layout
from pcl_detect.training.fitting.run import Run


def fit_classical(
    recipe: Classical, layout: Layout, features: Path, _store: Store, run: Run, _checkpoints: Path
) -> tuple[dict[str, Any], dict[str, Scores]]:
    """The run's facts and logits. The model goes straight into its folder."""
    scorer = train_classical(recipe, layout.job, features)
    if layout.experiment.detector:
        scorer.save(run.folder)
    logits = {part: scorer.matrix_logits(load_matrix(features, part)) for part in layout.held_out}
    return {"losses": []}, logits

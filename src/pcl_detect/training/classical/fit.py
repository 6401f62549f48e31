"""The part of `fit` for models on TF-IDF features."""

from pathlib import Path
from typing import Any

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import Classical
from pcl_detect.features.tfidf import load_matrix
from pcl_detect.models.calibration import Scores
from pcl_detect.models.classical import ClassicalScorer
from pcl_detect.training.classical.estimators import train_classical
from pcl_detect.training.features import matrices_of
from pcl_detect.training.layout import Layout
from pcl_detect.training.run import Run
from pcl_detect.training.store import Store


def fit_classical(
    recipe: Classical, layout: Layout, store: Store, run: Run, _checkpoints: Path
) -> tuple[dict[str, Any], dict[str, Scores]]:
    """The run's facts and logits. The model goes straight into its folder."""
    experiment = layout.experiment
    if not experiment.tfidf:
        raise PclError("An experiment with a classical recipe needs `tfidf`.")
    matrices = matrices_of(store, experiment.tfidf, {"train": layout.job.train, **layout.tested})
    scorer = train_classical(recipe, layout.job, matrices).scorer
    assert isinstance(scorer, ClassicalScorer)
    if experiment.detector:
        scorer.save(run.folder)
    logits = {part: scorer.matrix_logits(load_matrix(matrices, part)) for part in layout.tested}
    for name, rows in experiment.checks.items():
        logits[name] = scorer.read(
            rows.table["text"].tolist(), rows.table["context"].tolist()
        ).logits
    return {"losses": []}, logits

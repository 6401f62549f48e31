"""The one place where an experiment is trained and its held-out rows are scored."""

import sys
from pathlib import Path

from pcl_detect.errors import PclError
from pcl_detect.models.calibration import Scores
from pcl_detect.params import Classical, Transformer
from pcl_detect.training.experiment import Experiment
from pcl_detect.training.features import matrices_of
from pcl_detect.training.layout import Layout
from pcl_detect.training.run import Run
from pcl_detect.training.store import Store


def fit(experiment: Experiment, store: Store) -> Run:
    """A stored run is not trained again, and an interrupted one goes on."""
    recipe, layout = experiment.recipe, Layout(experiment)
    arithmetic = store.arithmetic(recipe.encoder)
    key = experiment.key(arithmetic)

    def fill(folder: Path, checkpoints: Path) -> None:
        run = Run(folder)
        if isinstance(recipe, Transformer):
            from pcl_detect.training.fit_transformer import fit_transformer

            print(f"Fitting on {arithmetic}.", file=sys.stderr)
            facts, logits = fit_transformer(recipe, layout, store, run, checkpoints)
        else:
            facts, logits = {"losses": []}, _fit_classical(recipe, layout, store, run)
        run.save(
            {"key": key, "arithmetic": arithmetic, "labels": experiment.labels, **facts}, logits
        )

    return Run(store.resumed("runs", key, fill))


def _fit_classical(recipe: Classical, layout: Layout, store: Store, run: Run) -> dict[str, Scores]:
    from pcl_detect.features.tfidf import load_matrix
    from pcl_detect.models.classical import ClassicalScorer
    from pcl_detect.models.classical_training import train_classical

    if not (settings := layout.experiment.tfidf):
        raise PclError("An experiment with a classical recipe needs `tfidf`.")
    matrices = matrices_of(store, settings, {"train": layout.job.train, **layout.held_out})
    scorer = train_classical(recipe, layout.job, matrices).scorer
    assert isinstance(scorer, ClassicalScorer)
    if layout.experiment.detector:
        scorer.save(run.folder)
    return {part: scorer.matrix_logits(load_matrix(matrices, part)) for part in layout.held_out}

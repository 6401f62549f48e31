"""Choosing one setting of a classical model by cross-validation on its training rows."""

from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score

from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.core.files import read_json, write_json
from pcl_detect.core.labels import PCL
from pcl_detect.features.tfidf import load_matrix
from pcl_detect.training.classical.estimators import estimator
from pcl_detect.training.experiment import Experiment
from pcl_detect.training.features import matrices_of
from pcl_detect.training.layout import Layout
from stages.common import store_of
from studies.domains.settings import Search, Settings

_SCORES_FILE = "f1.json"
# Hashed on import, so that an edit during a long run is not taken for the code that ran.
_CODE = fingerprint(None, [Path(__file__)])


def best_candidate(search: Search, experiment: Experiment, settings: Settings) -> int:
    """The place among the search's values of the one with the best mean F1 over the folds.

    The store keeps the scores, so that a study which is run again does not search again.
    """

    def write_scores(folder: Path) -> None:
        write_json(folder / _SCORES_FILE, _mean_f1_of_each(search, experiment, settings))

    # The search runs on the processor in float64, so its key needs no arithmetic.
    decisive = [experiment.key(""), search.model_dump(), settings.study.folds, _CODE]
    folder = store_of(settings.main).filled("searches", fingerprint(decisive, []), write_scores)
    return int(np.argmax(read_json(folder / _SCORES_FILE)))


def _mean_f1_of_each(search: Search, experiment: Experiment, settings: Settings) -> list[float]:
    study, layout = settings.study, Layout(experiment)
    train = layout.job.train
    # These are the very matrices that `fit` asks for next, so they are made only once.
    parts = {"train": train, **layout.held_out}
    matrix = load_matrix(matrices_of(store_of(settings.main), study.tfidf, parts), "train")
    folds = StratifiedGroupKFold(study.folds, shuffle=True, random_state=study.seed)

    means = []
    for recipe in search.candidates():
        f1_per_fold = cross_val_score(
            estimator(recipe, study.seed),
            X=matrix,
            y=train[PCL].to_numpy(np.intp),
            groups=train["group"],
            scoring="f1",
            cv=folds,
            n_jobs=-1,
        )
        means.append(float(f1_per_fold.mean()))
    return means

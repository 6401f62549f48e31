"""The one place where an experiment is trained and its held-out rows are scored."""

import sys
from importlib import import_module
from pathlib import Path

from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.core.code import confirm_loaded
from pcl_detect.training.experiment import Experiment
from pcl_detect.training.layout import Layout
from pcl_detect.training.makers import maker_of
from pcl_detect.training.run import Run
from pcl_detect.training.store import Store


def fit(experiment: Experiment, store: Store) -> Run:
    """A stored run is not trained again unless it is damaged, and an interrupted one goes on."""
    recipe, maker = experiment.recipe, maker_of(experiment.recipe)
    arithmetic = store.arithmetic(recipe.encoder)
    record = experiment.record(arithmetic)
    key = fingerprint(record, [])

    def fill(folder: Path, checkpoints: Path) -> None:
        # Imported by name, so that each kind pays only for its own libraries.
        train = getattr(import_module(f"pcl_detect.training.{maker.name}.fit"), f"fit_{maker.name}")
        confirm_loaded(maker.modules)
        if recipe.encoder and not experiment.parent:
            print(f"Fitting on {arithmetic}.", file=sys.stderr)
        run, asked_before = Run(folder), len(store.asked_for)
        facts, logits = train(recipe, Layout(experiment), store, run, checkpoints)
        confirm_loaded(maker.modules)
        needs = sorted(set(store.asked_for[asked_before:]))
        shared = {"key": key, "arithmetic": arithmetic, "labels": experiment.labels, "needs": needs}
        run.save(shared | facts, logits)

    return Run(store.resumed("runs", key, fill, record))

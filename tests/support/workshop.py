"""Training on the sample in the test's own process, with one store for the whole session."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pcl_detect.core.params import load_params
from pcl_detect.core.store import Store
from pcl_detect.corpora.split import Parts
from pcl_detect.training.assembly import assemble
from pcl_detect.training.entry import trained_on
from pcl_detect.training.fitting.fit import fitted, key_of
from pcl_detect.training.fitting.plan import Planner
from pcl_detect.training.fitting.run import Run
from pcl_detect.training.outcome import Outcome
from support.project import ROOT


@dataclass
class Workshop:
    home: Path
    corpus: pd.DataFrame
    parts: Parts

    def __post_init__(self):
        self.params = load_params(ROOT / "params.yaml")
        self.store = Store(self.home / "store", self.home / "checkpoints", "cpu")

    def planner(self, recipes=None, **changes):
        corpus = self.params.corpus.model_copy(update={"source": "sample"})
        changes = {"corpus": corpus, "model": self.params.model | (recipes or {})} | changes
        return Planner(self.params.model_copy(update=changes), lambda _: (self.corpus, self.parts))

    def experiment(self, name, recipes=None, **changes):
        return self.planner(recipes, **changes).members(name)[name]

    def outcome(self, name, recipes=None, **changes):
        planner = self.planner(recipes, **changes)
        experiments = planner.members(name)
        runs = {member: self.run(experiment) for member, experiment in experiments.items()}
        return Outcome.of(planner.params.model[name], experiments, runs)

    def run(self, experiment, store=None):
        """Tests that ask for the same run share it, unless they bring a store of their own."""
        store = store or self.store
        if not (kept := store.root / "kept" / key_of(experiment, store)).exists():
            with fitted({"run": experiment}, store) as runs:
                shutil.copytree(runs["run"].folder, kept)
        return Run(kept)

    def detector(self, name, recipes=None, **changes):
        corpora = trained_on(self.planner(recipes, **changes).params, name)
        assemble(self.outcome(name, recipes, **changes), corpora, self.home / name)
        return self.home / name
